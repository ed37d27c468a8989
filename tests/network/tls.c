/* HTTPS under any name: like a shared address of a CDN, it has a certificate for whichever one the
 * client asks for. */
#include "tests/network/network.h"

#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <pthread.h>

enum { DAY = 24 * 60 * 60 };

static EVP_PKEY *authority_key, *server_key;
static X509 *authority;
static SSL_CTX *context;

static void add_extension(X509 *certificate, int kind, const char *value)
{
    X509V3_CTX names;
    X509V3_set_ctx(&names, authority ? authority : certificate, certificate, NULL, NULL, 0);
    X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, &names, kind, value);
    if (extension)
        X509_add_ext(certificate, extension, -1);
    X509_EXTENSION_free(extension);
}

static X509 *unsigned_certificate(const char *subject, EVP_PKEY *key)
{
    static _Atomic long serial;
    X509 *certificate = X509_new();
    X509_set_version(certificate, X509_VERSION_3);
    ASN1_INTEGER_set(X509_get_serialNumber(certificate), ++serial);
    X509_gmtime_adj(X509_getm_notBefore(certificate), -DAY);
    X509_gmtime_adj(X509_getm_notAfter(certificate), DAY);
    X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "O", MBSTRING_ASC,
                               (const unsigned char *)subject, -1, -1, 0);
    X509_set_issuer_name(certificate, X509_get_subject_name(authority ? authority : certificate));
    X509_set_pubkey(certificate, key);
    add_extension(certificate, NID_subject_key_identifier, "hash");
    return certificate;
}

void make_authority(void)
{
    authority_key = EVP_EC_gen("P-256");
    authority = unsigned_certificate("Test authority", authority_key);
    add_extension(authority, NID_basic_constraints, "critical,CA:TRUE");
    add_extension(authority, NID_key_usage, "critical,keyCertSign");
    FILE *file = fopen(NETWORK_AUTHORITY, "we");
    require(file && X509_sign(authority, authority_key, EVP_sha256()) &&
                PEM_write_X509(file, authority) && fclose(file) == 0,
            "make a certificate authority");
}

static int choose_certificate(SSL *tls, void *unused)
{
    (void)unused;
    const char *name = SSL_get_servername(tls, TLSEXT_NAMETYPE_host_name);
    note("tls %s", name ? name : "-");
    char names[400];
    (void)snprintf(names, sizeof names, "IP:" PUBLIC_4 ",IP:" PUBLIC_6 ",DNS:%s",
                   name ? name : "localhost");
    X509 *certificate = unsigned_certificate("Test server", server_key);
    add_extension(certificate, NID_subject_alt_name, names);
    add_extension(certificate, NID_authority_key_identifier, "keyid");
    X509_sign(certificate, authority_key, EVP_sha256());
    int is_set = SSL_use_cert_and_key(tls, certificate, server_key, NULL, 1);
    X509_free(certificate);
    return is_set;
}

static void make_context(void)
{
    server_key = EVP_EC_gen("P-256");
    context = SSL_CTX_new(TLS_server_method());
    SSL_CTX_set_cert_cb(context, choose_certificate, NULL);
}

void serve_https(struct stream client)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_context);
    client.tls = SSL_new(context);
    SSL_set_fd(client.tls, client.socket);
    if (SSL_accept(client.tls) == 1) {
        serve_http(client);
        SSL_shutdown(client.tls);
    }
    SSL_free(client.tls);
}
