import java.io.FileInputStream;
import java.net.URL;
import java.net.UnknownHostException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

class Fetch {
    // Java has a store of authorities of its own.
    static void trustTheSystem() throws Exception {
        var store = KeyStore.getInstance("JKS");
        store.load(null);
        store.setCertificateEntry("test", CertificateFactory.getInstance("X.509")
            .generateCertificate(new FileInputStream("/etc/ssl/certs/ca-certificates.crt")));
        var trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        var context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        SSLContext.setDefault(context);
    }

    public static void main(String[] urls) throws Exception {
        trustTheSystem();
        for (var url : urls) {
            try {
                System.out.print(new String(new URL(url).openStream().readAllBytes()));
            } catch (UnknownHostException unknown) {
                System.out.println("unknown");
            }
        }
    }
}
