package io.melisma.faults;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.melisma.cli.Sandbox;
import io.melisma.client.Cluster;
import io.melisma.client.FlushWaiter;
import io.melisma.client.InputSender;
import io.melisma.client.Topics;
import io.melisma.deployment.Settings;
import io.melisma.deployment.Topic;
import io.melisma.embedded.EmbeddedRegistry;
import io.melisma.records.Split;
import io.melisma.testing.Cases;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.kafka.common.utils.Utils;

/**
 * Brokers, a registry and some {@code run} processes, to which faults are done while input arrives and a feed is read. A second
 * application then reads the same input topics undisturbed, as the reference.
 */
final class Harness implements AutoCloseable {
    enum Fault {
        KILL,
        FREEZE,
        BROKER_RESTART,
        WIPED_STATE,
        RESCALE,
        REGISTRY_OUTAGE,
        LONG_OUTAGE,
        DELETED_TOPIC,
        IN_PUNCTUATION,
        IN_FLUSH,
        IN_RESTORE,
        /** It needs several brokers. */
        LEADER_CHANGE
    }

    static final Duration PATIENCE = Duration.ofMinutes(4);

    /** Every timeout of the workers' clients, made short. */
    private static final String TIMEOUTS = """
            transaction.timeout.ms: 8000
            session.timeout.ms: 6000
            max.poll.interval.ms: 10000
            max.block.ms: 5000
            request.timeout.ms: 5000
            delivery.timeout.ms: 6000
            default.api.timeout.ms: 6000
            task.timeout.ms: 5000
            """;

    private static final Duration PAST_EVERY_TIMEOUT = Duration.ofSeconds(11);
    /** The harness's own clients must outlast every fault. */
    private static final String PATIENT =
            "delivery.timeout.ms: 240000\nmax.block.ms: 240000\ndefault.api.timeout.ms: 240000";

    private static final String SETTINGS = """
            application_id: %s
            http: {port: 0}
            schema_registry: {url: "%s", retries.wait.ms: 100}
            kafka:
              bootstrap.servers: %s
            %s
            pipelines:
              songs:
                kind: lyrics
                tokenizer: {hashed: 5000}
                window: 10
                batch: {rows: 16, shuffle: 64}
                flush_after: 400ms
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
              kept:
                kind: lyrics
                corpus: {ahead: 1MB}
                tokenizer: {hashed: 5000}
                window: 10
                batch: {rows: 16, shuffle_bytes: 8kB}
                topics: {input: kept, partitions: 3}
            """;

    final Map<Fault, List<Duration>> recoveries = new EnumMap<>(Fault.class);

    private final Path folder;
    private final long seed;
    private final Random random;
    private final Checker checker = new Checker();
    private final Map<Child, Path> workers = new LinkedHashMap<>();
    private final List<AutoCloseable> started = new ArrayList<>();
    private final int registryPort = Ports.reserve();
    private final Brokers brokers;
    private EmbeddedRegistry registry;
    private Cluster cluster;
    private Path settings;
    private Map<String, Topics> topics;
    private Feeder feeder;
    private Trainer trainer;
    private int serial;

    Harness(Path folder, long seed, int brokerCount) throws Exception {
        this.folder = folder;
        this.seed = seed;
        this.random = new Random(seed);
        this.brokers = keep(new Brokers(folder, brokerCount, random));
    }

    /** @param kafka more lines for the tested workers' {@code kafka} section */
    Checker.Verdict run(String kafka, int workerCount, List<Fault> faults) throws Exception {
        registry = EmbeddedRegistry.start(folder.resolve("registry"), "127.0.0.1", registryPort);
        brokers.awaitHealthy();
        settings = write("tested", TIMEOUTS + Trap.SETTINGS + kafka);
        cluster =
                keep(Cluster.connect(Sandbox.settings(write("harness", PATIENT)).connection()));
        topics = topics(settings);
        for (int i = 0; i < workerCount; i++) {
            addWorker(settings);
        }
        Topics kept = Topics.existing(
                cluster, Sandbox.settings(write("tested", "patient", PATIENT)).pipeline(Trainer.PIPELINE));
        try (Feeder running = new Feeder(topics, seed);
                Trainer reading = new Trainer(kept)) {
            feeder = running;
            trainer = reading;
            flush(topics, false);
            for (Fault fault : faults) {
                awaitUncommittedWork();
                Files.writeString(
                        folder.resolve("faults.log"), LocalTime.now(UTC) + " " + fault + "\n", CREATE, APPEND);
                apply(fault);
                long over = System.nanoTime();
                flush(topics, false);
                recoveries
                        .computeIfAbsent(fault, key -> new ArrayList<>())
                        .add(Duration.ofNanos(System.nanoTime() - over));
            }
        }
        flush(topics, true);
        trainer.readValidation();
        List.copyOf(workers.keySet()).forEach(this::retire);

        Path referenceSettings = write("reference", "");
        Map<String, Topics> reference = topics(referenceSettings);
        addWorker(referenceSettings);
        // The flush that closed the documents is on the shared input already.
        flush(reference, false);
        return checker.compare(reference, topics, trainer.compare(reference.get(Trainer.PIPELINE)));
    }

    private void apply(Fault fault) throws Exception {
        Child worker = List.copyOf(workers.keySet()).get(random.nextInt(workers.size()));
        switch (fault) {
            case KILL, FREEZE, BROKER_RESTART, LONG_OUTAGE -> strike(fault, worker, () -> {});
            case WIPED_STATE -> wipe(worker);
            case RESCALE -> {
                if (workers.size() > 2) {
                    retire(worker);
                } else {
                    awaitStart(addWorker(settings));
                }
            }
            case REGISTRY_OUTAGE -> {
                // Schemas are cached, so only a process that starts during the outage feels it.
                registry.close();
                retire(worker);
                Child added = addWorker(settings);
                until(() -> added.log().contains("waiting for the schema registry"));
                registry = EmbeddedRegistry.start(folder.resolve("registry"), "127.0.0.1", registryPort);
            }
            case DELETED_TOPIC -> deleteAnOutput();
            case IN_PUNCTUATION -> strikeIn(Trap.Moment.PUNCTUATION, () -> {});
            case IN_FLUSH -> strikeIn(Trap.Moment.FLUSH, () -> topics.values().forEach(this::sendFlush));
            case IN_RESTORE -> strikeIn(Trap.Moment.RESTORE, () -> wipe(worker));
            case LEADER_CHANGE -> brokers.moveLeaders();
        }
    }

    /** {@code meanwhile} runs once the fault has begun. */
    private void strike(Fault fault, Child worker, Runnable meanwhile) throws Exception {
        switch (fault) {
            case KILL -> {
                worker.close();
                meanwhile.run();
                worker.start();
            }
            case FREEZE -> {
                worker.signal("STOP");
                meanwhile.run();
                Cluster.pause(PAST_EVERY_TIMEOUT);
                worker.signal("CONT");
            }
            case BROKER_RESTART -> {
                brokers.awaitHealthy();
                brokers.stopOne();
                meanwhile.run();
                brokers.restart();
            }
            default -> {
                brokers.awaitHealthy();
                brokers.stopMost();
                meanwhile.run();
                Cluster.pause(PAST_EVERY_TIMEOUT);
                brokers.restart();
            }
        }
    }

    /** Holds a thread at such a moment, begins a fault of its process or of the brokers, and lets it go on. */
    private void strikeIn(Trap.Moment moment, Runnable provoke) throws Exception {
        Trap.set(folder, moment);
        provoke.run();
        until(() -> Trap.caught(folder).isPresent());
        Trap.Catch caught = Trap.caught(folder).orElseThrow();
        Child worker = workers.keySet().stream()
                .filter(each -> each.pid() == caught.pid())
                .findAny()
                .orElseThrow();
        List<Fault> choices = List.of(Fault.KILL, Fault.FREEZE, Fault.BROKER_RESTART, Fault.LONG_OUTAGE);
        strike(choices.get(random.nextInt(choices.size())), worker, caught::release);
    }

    private void wipe(Child worker) {
        worker.close();
        try {
            Utils.delete(workers.get(worker).toFile());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        worker.start();
    }

    /** Input goes on while the topic is gone. Every worker must stop and name it; they are then started again. */
    private void deleteAnOutput() throws Exception {
        Topics pipeline = List.copyOf(topics.values()).get(random.nextInt(topics.size()));
        Split split = random.nextBoolean() ? Split.TRAIN : Split.VALIDATION;
        String name = pipeline.name(Topic.of(split));
        awaitWorkers();
        feeder.paused(() -> {
            flush(topics, false);
            checker.rescue(pipeline, split);
            brokers.deleteTopic(name);
            return null;
        });
        for (Child worker : workers.keySet()) {
            assertThat(worker.exit()).as(worker::log).isEqualTo(1);
            assertThat(worker.log()).contains(name + " was deleted");
        }
        workers.keySet().forEach(Child::start);
    }

    /** A fault means most when batches have been sent since the last flush. */
    private void awaitUncommittedWork() {
        long before = output();
        until(() -> output() > before + 10);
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

    private void sendFlush(Topics pipeline) {
        try (InputSender sender = new InputSender(pipeline)) {
            sender.flush(false, null);
        }
    }

    /** Fails at once, with the cause, if a worker or the input stops meanwhile. */
    private void until(Callable<Boolean> condition) {
        await().atMost(PATIENCE).dontCatchUncaughtExceptions().until(() -> {
            assertWorkersLive();
            feeder.requireRunning();
            trainer.requireRunning();
            return condition.call();
        });
    }

    private void awaitStart(Child worker) {
        until(() -> worker.log().contains("Metrics and health"));
    }

    /** Returns when each runs every pipeline, which a flush does not show: the others may have answered it. */
    private void awaitWorkers() {
        for (Child worker : workers.keySet()) {
            topics.keySet().forEach(name -> until(() -> worker.log().contains(name + ": running")));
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
        awaitStart(worker);
        assertThat(worker.terminate()).as(worker::log).isZero();
        workers.remove(worker);
    }

    private Map<String, Topics> topics(Path file) {
        Settings read = Sandbox.settings(file);
        Map<String, Topics> byName = new LinkedHashMap<>();
        read.pipelines().forEach(pipeline -> byName.put(pipeline.name(), Topics.ensure(cluster, pipeline)));
        return byName;
    }

    private Path write(String name, String kafka) throws IOException {
        return write(name, name, kafka);
    }

    private Path write(String name, String file, String kafka) throws IOException {
        String yaml = SETTINGS.formatted(name, registry.url(), brokers.servers(), kafka.indent(2));
        return Files.writeString(
                folder.resolve(file + ".yaml"),
                yaml.replace("EXAMPLES", Cases.ROOT.resolve("examples").toString()));
    }

    private <T extends AutoCloseable> T keep(T resource) {
        started.add(0, resource);
        return resource;
    }

    @Override
    public void close() {
        started.forEach(resource -> Utils.closeQuietly(resource, "a part of the harness"));
        Utils.closeQuietly(registry, "the registry");
    }
}
