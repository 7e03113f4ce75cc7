package io.melisma.app;

import io.melisma.deployment.Connection;
import io.melisma.deployment.Settings;
import io.melisma.embedded.EmbeddedBroker;
import io.melisma.embedded.EmbeddedRegistry;
import io.melisma.settings.Section;
import io.melisma.terminal.Terminal;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;

/** A broker and a schema registry in this process, at the addresses that the settings name. */
public final class LocalCluster implements AutoCloseable {
    private final Path folder;
    private final EmbeddedRegistry registry;
    private final EmbeddedBroker broker;
    private final Settings settings;

    public LocalCluster(Settings given, Path folder, Terminal terminal) {
        Application.check(given, terminal);
        Connection connection = given.connection();
        URI kafka = address(
                "http://" + connection.servers(), connection.kafkaSection(), "bootstrap.servers", "localhost:9092");
        URI schemas = address(connection.registryUrl(), connection.registrySection(), "url", "http://localhost:8081");
        this.folder = folder;
        registry = EmbeddedRegistry.start(folder, schemas.getHost(), schemas.getPort());
        try {
            broker = EmbeddedBroker.start(folder, kafka.getHost(), kafka.getPort());
        } catch (RuntimeException e) {
            registry.close();
            throw e;
        }
        settings = given.with(connection.at(broker.bootstrapServers(), registry.url()));
        terminal.notice("Kafka is at %s and the schema registry at %s, with their data in %s. Ctrl-C stops them."
                .formatted(broker.bootstrapServers(), registry.url(), folder));
    }

    /** Where the servers really listen. */
    public Connection connection() {
        return settings.connection();
    }

    /** With the page, unless the settings turn it off. */
    public Application startPipelines() {
        return new Application(settings.preferringPage(), folder.resolve("state"));
    }

    @Override
    public void close() {
        try (registry) {
            broker.close();
        }
    }

    private static URI address(String text, Section section, String key, String example) {
        URI address;
        try {
            address = new URI(text);
        } catch (URISyntaxException e) {
            address = URI.create("");
        }
        boolean loopback = address.getHost() != null && address.getHost().matches("localhost|127(\\.\\d+){3}|\\[::1]");
        if (!loopback || address.getPort() < 0 || !"http".equals(address.getScheme())) {
            throw section.error(
                    key,
                    "`dev` and `up` serve one plain address on this machine, such as %s. For another cluster, use `melisma run`."
                            .formatted(example));
        }
        return address;
    }
}
