package io.melisma.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.melisma.error.Failure;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.BindException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import kafka.server.ControllerServer;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.server.SharedServer;
import kafka.server.StandardFaultHandlerFactory;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.KRaftMetadataCache;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.raft.QuorumConfig;
import org.apache.kafka.server.ServerSocketFactory;
import org.apache.kafka.server.common.MetadataVersion;
import org.slf4j.helpers.NOPLogger;

/**
 * A real single-node KRaft broker on loopback, and the only user of Kafka's server classes, which are not a stable API.
 * Its data lies in {@code kafka/} under the data folder and holds no address, so it can be reopened on any port.
 *
 * <p>While it runs, it never stops leading its partitions. Kafka 4.4 drops a transaction's marker if the partition has no
 * leader, and readers would then wait at that transaction for ever.
 */
public final class EmbeddedBroker implements AutoCloseable {
    public static final int MAX_MESSAGE_BYTES = 64 << 20;

    private static final int NODE_ID = 1;
    private static final String CONTROLLER = "CONTROLLER";
    private static final int BIND_ATTEMPTS = 3;

    private final KafkaRaftServer server;
    private final FolderLock lock;
    private final String bootstrapServers;
    private boolean closed;

    private EmbeddedBroker(KafkaRaftServer server, FolderLock lock, String bootstrapServers) {
        this.server = server;
        this.lock = lock;
        this.bootstrapServers = bootstrapServers;
    }

    /** Returns once the broker takes requests. Port 0 stands for any free port. */
    public static EmbeddedBroker start(Path dataDir, String host, int port) {
        return start(dataDir, host, port, settings -> {});
    }

    /** The same, after {@code overrides} has changed the broker's settings, such as its listener's security. */
    public static EmbeddedBroker start(Path dataDir, String host, int port, Consumer<Map<String, Object>> overrides) {
        Loopback loopback = new Loopback("broker", host);
        FolderLock lock = FolderLock.acquire(dataDir, "broker");
        try {
            return start(dataDir.toAbsolutePath().resolve("kafka"), loopback, port, lock, overrides);
        } catch (RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    public String bootstrapServers() {
        return bootstrapServers;
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            try (lock) {
                server.shutdown();
                server.awaitShutdown();
            }
        }
    }

    private static EmbeddedBroker start(
            Path logs, Loopback loopback, int wantedPort, FolderLock lock, Consumer<Map<String, Object>> overrides) {
        if (logs.toString().contains(",")) {
            throw new Failure("bad_data_dir", "Kafka cannot keep data in " + logs + ". Choose a path without a comma.");
        }
        // Kafka binds late in its start, so another program may take a port after we found it free.
        for (int attempt = 1; ; attempt++) {
            int port = loopback.freePort(wantedPort);
            try {
                if (Files.exists(logs.resolve("meta.properties"))) {
                    fenceEarlierRun(logs, loopback.numeric(loopback.freePort(0)));
                } else {
                    format(logs);
                }
                Map<String, Object> settings =
                        settings(logs, loopback.numeric(port), loopback.numeric(loopback.freePort(0)));
                overrides.accept(settings);
                return new EmbeddedBroker(launch(settings), lock, loopback.named(port));
            } catch (Exception e) {
                Throwable root = ExceptionUtils.getRootCause(e);
                if (!(root instanceof BindException)) {
                    throw new Failure(
                            "broker_failed",
                            "The embedded broker cannot start on the data in " + logs + " (" + root
                                    + "). If the data is damaged, move it away or choose another data folder.",
                            e);
                }
                if (attempt == BIND_ATTEMPTS) {
                    throw loopback.cannotListen(port, root);
                }
            }
        }
    }

    private static KafkaRaftServer launch(Map<String, Object> settings) {
        KafkaRaftServer server = new KafkaRaftServer(new KafkaConfig(settings, false), Time.SYSTEM);
        try {
            server.startup();
            return server;
        } catch (Exception e) {
            server.shutdown();
            throw e;
        }
    }

    /**
     * Runs the controller alone until it has given the earlier broker up. Otherwise the new broker would at first take
     * itself for the leader, and then lose its partitions.
     */
    private static void fenceEarlierRun(Path logs, String address) throws InterruptedException {
        Map<String, Object> settings = settings(logs, "", address);
        settings.put("process.roles", "controller");
        settings.put("listeners", CONTROLLER + "://" + address);
        settings.put("broker.heartbeat.interval.ms", 50);
        settings.put("broker.session.timeout.ms", 200);
        KafkaConfig config = new KafkaConfig(settings, false);
        var stored = KafkaRaftServer.initializeLogDirs(config, NOPLogger.NOP_LOGGER, "");
        SharedServer shared = new SharedServer(
                config,
                stored._1(),
                Time.SYSTEM,
                new Metrics(),
                CompletableFuture.completedFuture(
                        QuorumConfig.parseVoterConnections(config.quorumConfig().voters())),
                List.of(),
                new StandardFaultHandlerFactory(),
                ServerSocketFactory.INSTANCE);
        ControllerServer controller = new ControllerServer(shared, KafkaRaftServer.configSchema(), stored._2());
        try {
            controller.startup();
            KRaftMetadataCache metadata = controller.metadataCache();
            while (metadata.currentImage().isEmpty() || metadata.hasAliveBroker(NODE_ID)) {
                Thread.sleep(20);
            }
        } finally {
            controller.shutdown();
        }
    }

    private static void format(Path logs) throws Exception {
        new Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                .setNodeId(NODE_ID)
                .setClusterId(Uuid.randomUuid().toString())
                .addDirectory(logs.toString())
                .setMetadataLogDirectory(logs.toString())
                .setControllerListenerName(CONTROLLER)
                .setReleaseVersion(MetadataVersion.latestProduction())
                .run();
    }

    private static Map<String, Object> settings(Path logs, String broker, String controller) {
        Map<String, Object> settings = new HashMap<>();
        settings.put("process.roles", "broker,controller");
        settings.put("node.id", NODE_ID);
        settings.put("log.dirs", logs.toString());
        settings.put("listeners", "PLAINTEXT://" + broker + "," + CONTROLLER + "://" + controller);
        settings.put("controller.listener.names", CONTROLLER);
        // A static quorum, since a dynamic one would store the controller's port.
        settings.put("controller.quorum.voters", NODE_ID + "@" + controller);
        settings.put("auto.create.topics.enable", false);
        settings.put("message.max.bytes", MAX_MESSAGE_BYTES);

        // A folder that is reopened after a month still has its records and offsets, unless a topic says otherwise.
        settings.put("log.retention.ms", -1L);
        // A feed's topic is cut back only this often.
        settings.put("log.retention.check.interval.ms", 200L);
        settings.put("log.initial.task.delay.ms", 1000L);
        settings.put("offsets.retention.minutes", 10 * 365 * 24 * 60);

        settings.put("offsets.topic.num.partitions", 1);
        settings.put("offsets.topic.replication.factor", "1");
        settings.put("transaction.state.log.num.partitions", 1);
        settings.put("transaction.state.log.replication.factor", "1");
        settings.put("transaction.state.log.min.isr", 1);
        settings.put("share.coordinator.state.topic.num.partitions", 1);
        settings.put("share.coordinator.state.topic.replication.factor", "1");
        settings.put("share.coordinator.state.topic.min.isr", "1");

        settings.put("group.initial.rebalance.delay.ms", 0);
        settings.put("group.min.session.timeout.ms", 1000);
        settings.put("transaction.abort.timed.out.transaction.cleanup.interval.ms", 1000);
        // The start waits for heartbeats.
        settings.put("broker.heartbeat.interval.ms", 250);
        // Either of these would take the partitions from a running broker: as it stops, or after a pause.
        settings.put("controlled.shutdown.enable", false);
        settings.put("broker.session.timeout.ms", Integer.MAX_VALUE);

        settings.put("log.cleaner.dedupe.buffer.size", 8L << 20);
        settings.put("num.network.threads", 2);
        settings.put("num.io.threads", 4);
        settings.put("background.threads", 2);
        return settings;
    }
}
