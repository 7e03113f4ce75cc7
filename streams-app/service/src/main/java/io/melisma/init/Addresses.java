package io.melisma.init;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.stream.IntStream;

/** The ports of a local broker, its registry and the page, in a first settings file. */
public record Addresses(int kafka, int registry, int http) {
    public static final Addresses USUAL = new Addresses(9092, 8081, 8080);

    private static final int STEP = 10;
    private static final int TRIES = 50;

    /** These, or the next above them of which none is in use. If there are none, the servers will say what is wrong. */
    public Addresses orNextFree() {
        return IntStream.range(0, TRIES)
                .mapToObj(step -> new Addresses(kafka + STEP * step, registry + STEP * step, http + STEP * step))
                .filter(ports -> isFree(ports.kafka()) && isFree(ports.registry()) && isFree(ports.http()))
                .findFirst()
                .orElse(this);
    }

    /** The usual ones are defaults, and so are only shown. */
    String asYaml() {
        String lines = """
                kafka: {bootstrap.servers: "localhost:%d"}
                schema_registry: {url: "http://localhost:%d"}
                http: {port: %d}
                """.formatted(kafka, registry, http);
        return equals(USUAL) ? lines.replaceAll("(?m)^(?=.)", "# ") : lines;
    }

    private static boolean isFree(int port) {
        try {
            new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
            return true;
        } catch (IOException | IllegalArgumentException e) {
            return false;
        }
    }
}
