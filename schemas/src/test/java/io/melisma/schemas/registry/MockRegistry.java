package io.melisma.schemas.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.apache.avro.Schema;

/** A server on loopback that replies as a test tells it to, and notes what it was asked. */
final class MockRegistry implements AutoCloseable {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    record Request(String line, Headers headers, String body) {}

    record Reply(int status, String body) {
        static Reply schema(Schema schema) {
            return new Reply(
                    200,
                    JsonNodeFactory.instance
                            .objectNode()
                            .put("schema", schema.toString())
                            .toString());
        }

        static Reply error(int status, int code, String message) {
            return new Reply(status, "{\"error_code\":" + code + ",\"message\":\"" + message + "\"}");
        }
    }

    final List<Request> requests = new CopyOnWriteArrayList<>();

    private final HttpServer server;
    private volatile Function<Request, Reply> replies = request -> Reply.schema(Schema.create(Schema.Type.INT));

    private MockRegistry(HttpServer server) {
        this.server = server;
        server.createContext("/", this::handle);
        server.start();
    }

    static MockRegistry plain() {
        try {
            return new MockRegistry(HttpServer.create(ANY_PORT, 0));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static MockRegistry secure(HttpsConfigurator tls) throws IOException {
        HttpsServer server = HttpsServer.create(ANY_PORT, 0);
        server.setHttpsConfigurator(tls);
        return new MockRegistry(server);
    }

    void reply(Function<Request, Reply> replies) {
        this.replies = replies;
    }

    String url() {
        return (server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:"
                + server.getAddress().getPort();
    }

    /** Settings for this server, with no waits, and with the given keys and values on top. */
    Map<String, String> settings(String... pairs) {
        Map<String, String> settings = new HashMap<>(Map.of("url", url(), "retries.wait.ms", "0"));
        for (int i = 0; i < pairs.length; i += 2) {
            settings.put(pairs[i], pairs[i + 1]);
        }
        return settings;
    }

    RegistryClient client(String... pairs) {
        return new RegistryClient(settings(pairs));
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Request request = new Request(
                    exchange.getRequestMethod() + " " + exchange.getRequestURI(),
                    exchange.getRequestHeaders(),
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            requests.add(request);
            Reply reply = replies.apply(request);
            byte[] body = reply.body().getBytes(UTF_8);
            exchange.getResponseHeaders().set("Location", url() + "/elsewhere");
            exchange.sendResponseHeaders(reply.status(), body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
