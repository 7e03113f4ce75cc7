package io.melisma.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.melisma.cli.Sandbox;
import io.melisma.client.Cluster;
import io.melisma.client.FlushWaiter;
import io.melisma.client.InputSender;
import io.melisma.client.Topics;
import io.melisma.config.Settings;
import io.melisma.config.Topic;
import io.melisma.embedded.EmbeddedRegistry;
import io.melisma.testing.Cases;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.common.utils.Utils;

/**
 * A broker process, a registry and some {@code run} processes, to which faults are done while input arrives. A second
 * application then reads the same input topics undisturbed, as the reference.
 */
final class Harness implements AutoCloseable {
    enum Fault {
        KILL,
        FREEZE,
        BROKER_RESTART,
        WIPED_STATE,
        RESCALE,
        REGISTRY_OUTAGE
    }

    private static final Duration PATIENCE = Duration.ofMinutes(4);
    private static final Duration TRANSACTION_TIMEOUT = Duration.ofSeconds(8);
    private static final String SETTINGS = """
            application_id: %s
            http: {port: 0}
            schema_registry: {url: "%s", retries.wait.ms: 100}
            kafka:
              bootstrap.servers: 127.0.0.1:%d
              session.timeout.ms: 6000
              heartbeat.interval.ms: 500
              %s
            pipelines:
              songs:
                kind: lyrics
                tokenizer: {hashed: 5000}
                window: 10
                batch: {rows: 16, shuffle: 64}
                topics: {input: songs, partitions: 3}
              news:
                kind: sentences
                docify: {max_context: 3}
                subwords: {tokenizer: EXAMPLES/news.tokenizer.json}
                batch: {rows: 2, shuffle: 4}
                topics: {input: news, partitions: 3}
              tunes:
                kind: music
                vocabulary: EXAMPLES/tunes.vocab.json
                input_length: 63
                batch: {rows: 4, shuffle: 12}
                topics: {input: tunes, partitions: 3}
            """;

    final Map<Fault, List<Duration>> recoveries = new EnumMap<>(Fault.class);

    private final Path folder;
    private final long seed;
    private final Random random;
    private final int brokerPort = freePort();
    private final Map<Child, Path> workers = new LinkedHashMap<>();
    private final List<AutoCloseable> started = new ArrayList<>();
    private EmbeddedRegistry registry;
    private Child broker;
    private Cluster cluster;
    private Path settings;
    private Map<String, Topics> topics;
    private int serial;

    Harness(Path folder, long seed) throws IOException {
        this.folder = folder;
        this.seed = seed;
        this.random = new Random(seed);
    }

    Checker.Verdict run(String kafka, int workerCount, List<Fault> faults) throws Exception {
        registry = EmbeddedRegistry.start(folder.resolve("registry"), "127.0.0.1", 0);
        Path brokerSettings = write("broker", "http://127.0.0.1:" + freePort(), "");
        broker = keep(new Child(folder.resolve("broker.log"), "512m", "dev", "--no-pipelines", "-c", brokerSettings));
        await().atMost(PATIENCE).until(() -> broker.log().contains("Kafka is at"));
        settings = write(
                "tested",
                registry.url(),
                "transaction.timeout.ms: %d%n  %s".formatted(TRANSACTION_TIMEOUT.toMillis(), kafka));
        cluster = keep(Cluster.connect(Sandbox.settings(settings).connection()));
        topics = topics(settings);
        for (int i = 0; i < workerCount; i++) {
            addWorker(settings);
        }
        try (Feeder feeder = new Feeder(topics, seed)) {
            flush(topics, false);
            for (Fault fault : faults) {
                awaitUncommittedWork();
                apply(fault);
                long over = System.nanoTime();
                flush(topics, false);
                recoveries
                        .computeIfAbsent(fault, key -> new ArrayList<>())
                        .add(Duration.ofNanos(System.nanoTime() - over));
            }
        }
        flush(topics, true);
        List.copyOf(workers.keySet()).forEach(this::retire);

        Path referenceSettings = write("reference", registry.url(), "");
        Map<String, Topics> reference = topics(referenceSettings);
        addWorker(referenceSettings);
        // The flush that closed the documents is on the shared input already.
        flush(reference, false);
        return Checker.compare(reference, topics);
    }

    private void apply(Fault fault) throws Exception {
        Child worker = List.copyOf(workers.keySet()).get(random.nextInt(workers.size()));
        switch (fault) {
            case KILL -> {
                worker.close();
                worker.start();
            }
            case FREEZE -> {
                worker.signal("STOP");
                Cluster.pause(TRANSACTION_TIMEOUT.plusSeconds(2));
                worker.signal("CONT");
            }
            case BROKER_RESTART -> {
                if (random.nextBoolean()) {
                    broker.close();
                } else {
                    assertThat(broker.terminate()).as(broker.log()).isZero();
                }
                broker.start();
            }
            case WIPED_STATE -> {
                worker.close();
                Utils.delete(workers.get(worker).toFile());
                worker.start();
            }
            case RESCALE -> {
                if (workers.size() > 2) {
                    retire(worker);
                } else {
                    Child added = addWorker(settings);
                    await().atMost(PATIENCE).until(() -> added.log().contains("Metrics and health"));
                }
            }
            case REGISTRY_OUTAGE -> {
                // Schemas are cached, so only a process that starts during the outage feels it.
                int port = URI.create(registry.url()).getPort();
                registry.close();
                retire(worker);
                Child added = addWorker(settings);
                await().atMost(PATIENCE).until(() -> added.log().contains("waiting for the schema registry"));
                registry = EmbeddedRegistry.start(folder.resolve("registry"), "127.0.0.1", port);
            }
        }
    }

    /** A fault means most when batches have been sent since the last flush. */
    private void awaitUncommittedWork() {
        long before = output();
        await().atMost(PATIENCE).until(() -> output() > before + 10);
        Cluster.pause(Duration.ofMillis(random.nextInt(1_000)));
    }

    private long output() {
        return cluster.endOffsets(topics.get("songs").partitions(Topic.TRAIN)).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    /** Returns when every partition of every pipeline has committed all its input so far. */
    private void flush(Map<String, Topics> pipelines, boolean documents) {
        try {
            for (Topics pipeline : pipelines.values()) {
                try (FlushWaiter waiter = new FlushWaiter(pipeline);
                        InputSender sender = new InputSender(pipeline)) {
                    waiter.await(sender.flush(documents, null), PATIENCE, notice -> assertWorkersLive());
                }
            }
        } finally {
            assertWorkersLive();
        }
    }

    private void assertWorkersLive() {
        workers.keySet()
                .forEach(worker -> assertThat(worker.isAlive()).as(worker::log).isTrue());
    }

    private Child addWorker(Path file) {
        Path state = folder.resolve("state" + serial);
        Child worker = keep(new Child(
                folder.resolve("worker" + serial++ + ".log"), "512m", "run", "--state-dir", state, "-c", file));
        workers.put(worker, state);
        return worker;
    }

    /** SIGTERM must commit and exit with 0, once the process is far enough to handle it. */
    private void retire(Child worker) {
        await().atMost(PATIENCE).until(() -> worker.log().contains("Metrics and health"));
        assertThat(worker.terminate()).as(worker::log).isZero();
        workers.remove(worker);
    }

    private Map<String, Topics> topics(Path file) {
        Settings read = Sandbox.settings(file);
        Map<String, Topics> byName = new LinkedHashMap<>();
        read.pipelines().forEach(pipeline -> byName.put(pipeline.name(), Topics.ensure(cluster, pipeline)));
        return byName;
    }

    private Path write(String name, String registryUrl, String kafka) throws IOException {
        String yaml = SETTINGS.formatted(name, registryUrl, brokerPort, kafka);
        return Files.writeString(
                folder.resolve(name + ".yaml"),
                yaml.replace("EXAMPLES", Cases.ROOT.resolve("examples").toString()));
    }

    private <T extends AutoCloseable> T keep(T resource) {
        started.add(0, resource);
        return resource;
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    @Override
    public void close() {
        started.forEach(resource -> Utils.closeQuietly(resource, "a part of the harness"));
        Utils.closeQuietly(registry, "the registry");
    }
}
