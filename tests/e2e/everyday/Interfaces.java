import java.net.*;

class Interfaces {
    public static void main(String[] arguments) throws Exception {
        var loopback = NetworkInterface.getByName("lo");
        for (var address : loopback.getInterfaceAddresses())
            if (address.getAddress() instanceof Inet4Address && loopback.isUp())
                System.out.println(address.getAddress() + "/" + address.getNetworkPrefixLength());
        try (var socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            socket.send(new DatagramPacket(new byte[1], 1, socket.getLocalSocketAddress()));
            System.out.println("sent");
        } catch (SocketException error) {
            System.out.println("no UDP");
        }
    }
}
