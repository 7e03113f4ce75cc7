package io.melisma.streams;

import io.melisma.client.Cluster;
import io.melisma.client.Framing;
import io.melisma.client.InputDecoder;
import io.melisma.client.StatusTopic;
import io.melisma.client.Topics;
import io.melisma.config.PipelineSettings;
import io.melisma.config.Topic;
import io.melisma.error.Failure;
import io.melisma.partition.Job;
import io.melisma.partition.Observer;
import io.melisma.pipeline.StampedBatch;
import io.melisma.status.Manifest;
import io.melisma.wire.AnnotationCodec;
import io.melisma.wire.BatchCodec;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.avro.Schema;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The life of one pipeline, on a thread of its own: topics, vocabulary, manifest, then its own Streams instance. Whatever
 * stops it, other than {@link #close}, is reported as fatal.
 */
public final class PipelineRunner implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PipelineRunner.class);
    private static final Duration LOOK_FOR_FILES = Duration.ofMillis(250);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(20);

    private final PipelineSettings settings;
    private final Cluster cluster;
    private final int cores;
    private final Path stateDir;
    private final Observer observer;
    private final Consumer<Throwable> fatal;
    private final RegistryOutage outage;
    private final Thread thread;
    private volatile Phase phase = Phase.STARTING;
    private volatile boolean stopping;
    private volatile @Nullable InputMeters input;
    private volatile Optional<String> device = Optional.empty();
    private volatile Optional<Job> job = Optional.empty();

    public enum Phase {
        STARTING,
        WAITING_FOR_VOCABULARY,
        WAITING_FOR_REGISTRY,
        WAITING_FOR_KAFKA,
        /** Taking over partitions, or restoring their state. */
        REBALANCING,
        RUNNING,
        FAILED,
        STOPPED
    }

    /** {@code cores} is this pipeline's share of the process's. */
    public PipelineRunner(
            PipelineSettings settings,
            Cluster cluster,
            int cores,
            Path stateDir,
            Observer observer,
            Consumer<Throwable> fatal) {
        this.settings = settings;
        this.cluster = cluster;
        this.cores = cores;
        this.stateDir = stateDir;
        this.observer = observer;
        this.fatal = fatal;
        this.outage = new RegistryOutage(settings.name(), () -> stopping);
        this.thread = new Thread(this::live, "melisma-" + settings.name());
    }

    public void start() {
        thread.start();
    }

    public String name() {
        return settings.name();
    }

    public Phase phase() {
        Phase own = phase;
        if (own == Phase.FAILED || own == Phase.STOPPED) {
            return own;
        }
        if (!cluster.isAnswering()) {
            return Phase.WAITING_FOR_KAFKA;
        }
        return outage.isWaiting() ? Phase.WAITING_FOR_REGISTRY : own;
    }

    public Optional<String> device() {
        return device;
    }

    /** Present while it is loaded and prepared. It is closed soon after {@link #requestStop}. */
    public Optional<Job> job() {
        return job;
    }

    /** How many input records this process has yet to fetch. */
    public double lag() {
        InputMeters running = input;
        return running == null ? 0 : running.lag();
    }

    /** For how many seconds the slowest thread has not asked for input. Its lag is that old, too. */
    public double pollAge() {
        InputMeters running = input;
        return running == null ? 0 : running.pollAge();
    }

    private void live() {
        try {
            Topics topics = Topics.ensure(cluster, settings);
            topics.requireRoomFor(settings.rules().batch().bytes());
            topics.surprises().forEach(surprise -> LOG.warn("{}: {}", name(), surprise));
            if (awaitVocabulary()) {
                try (Job plan = settings.loadJob()) {
                    device = plan.prepare();
                    job = Optional.of(plan);
                    stream(topics, plan);
                } finally {
                    job = Optional.empty();
                }
            }
        } catch (RuntimeException | Error e) {
            fail(e);
        }
    }

    private boolean awaitVocabulary() {
        List<Path> missing = settings.kind().missingFiles();
        if (!missing.isEmpty()) {
            phase = Phase.WAITING_FOR_VOCABULARY;
            LOG.warn(
                    "{}: waiting for {}. Its input topic is ready; `melisma vocab fit {}` makes a vocabulary.",
                    name(),
                    missing,
                    name());
        }
        while (!stopping && !settings.kind().missingFiles().isEmpty()) {
            Cluster.pause(LOOK_FOR_FILES);
        }
        phase = Phase.STARTING;
        return !stopping;
    }

    private void stream(Topics topics, Job plan) {
        Map<Topic, Wiring.Sink> sinks = new EnumMap<>(Topic.class);
        Schema schema = settings.makesBatches() ? BatchCodec.schema() : AnnotationCodec.schema();
        for (Topic topic : settings.topics().outputs()) {
            Framing.Writer writer = outage.outlast(() -> cluster.framing().writer(topics.name(topic), schema));
            Framing.Writer patient = (body, headers) -> outage.outlast(() -> writer.frame(body, headers));
            sinks.put(topic, new Wiring.Sink(patient, topics.partitionCount(topic)));
        }
        Manifest manifest = StatusTopic.read(topics).publish(plan);
        int errorBytes =
                Math.min(topics.messageBytes(Topic.ERRORS), topics.messageBytes(Topic.INPUT) + Topics.FRAMING_BYTES);
        int requestBytes = StreamsProperties.requestBytes(
                cluster.connection(),
                Math.max(errorBytes, settings.rules().batch().bytes() + Topics.FRAMING_BYTES));
        BacklogWatch backlog = new BacklogWatch(
                () -> cluster.endOffsets(topics.partitions(Topic.INPUT)),
                () -> cluster.committedOffsets(settings.group()),
                InstantSource.system());
        Wiring wiring = new Wiring(
                settings,
                plan,
                new StampedBatch.Stamp(name(), plan.fingerprint(), manifest.generation()),
                sinks,
                Math.min(errorBytes, requestBytes) - Topics.FRAMING_BYTES,
                () -> new InputDecoder(settings, cluster.framing()),
                outage,
                new RejectionAlarm(name()),
                new CommitPace(StreamsProperties.asksForCommits(cluster.connection())),
                backlog::of,
                InputCursor.Log.of(topics),
                observer);
        // Local state of another generation, or of another cluster, is never picked up.
        KafkaStreams instance = create(wiring, topics, requestBytes, stateDir.resolve(manifest.generation()));
        try {
            instance.start();
            InputMeters meters = new InputMeters(instance, settings.topic(Topic.INPUT));
            input = meters;
            for (long nextLook = 0; !stopping; Cluster.pause(Duration.ofMillis(50))) {
                cluster.probe();
                if (System.currentTimeMillis() >= nextLook) {
                    wiring.pace().look(meters.read(), meters.lag());
                    backlog.look();
                    nextLook = System.currentTimeMillis() + BacklogWatch.INTERVAL.toMillis();
                }
            }
        } finally {
            input = null;
            stop(instance);
        }
    }

    private KafkaStreams create(Wiring wiring, Topics topics, int requestBytes, Path folder) {
        CommitClock clock = new CommitClock(InstantSource.system(), observer::committed);
        KafkaStreams instance;
        try {
            instance = new KafkaStreams(
                    PipelineTopology.build(wiring, clock),
                    StreamsProperties.of(topics, cores, requestBytes, folder),
                    new TimedClients(clock));
        } catch (StreamsException e) {
            throw new Failure(
                    "cannot_start",
                    "Pipeline %s cannot start with its state in %s; each copy needs a --state-dir of its own. %s"
                            .formatted(name(), stateDir, e.getMessage()),
                    e);
        }
        instance.setUncaughtExceptionHandler(error -> {
            if (isAbortedTransaction(error) && !stopping) {
                LOG.warn("{}: Kafka aborted a transaction, probably for its age; that work is done again.", name());
                return StreamThreadExceptionResponse.REPLACE_THREAD;
            }
            fail(Denials.named(error, settings));
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
        instance.setStateListener((state, before) -> {
            clock.forget();
            changed(state, wiring);
        });
        return instance;
    }

    /** Streams recovers by itself from most signs of a transaction that timed out, but takes this one for fatal. */
    private static boolean isAbortedTransaction(Throwable error) {
        Throwable cause = error.getCause();
        return error instanceof InvalidTxnStateException || (cause != null && isAbortedTransaction(cause));
    }

    private void changed(KafkaStreams.State state, Wiring wiring) {
        switch (state) {
            case RUNNING -> {
                phase = Phase.RUNNING;
                LOG.info("{}: running, fingerprint {}", name(), wiring.stamp().fingerprint());
            }
            case CREATED, REBALANCING -> phase = Phase.REBALANCING;
            case PENDING_ERROR, ERROR, PENDING_SHUTDOWN, NOT_RUNNING ->
                fail(new Failure("stopped", "Pipeline %s stopped by itself; the log says why.".formatted(name())));
        }
    }

    /** A static member keeps its partitions over a restart; any other hands them over at once. */
    private void stop(KafkaStreams instance) {
        boolean staticMember =
                cluster.connection().kafka().keySet().stream().anyMatch(key -> key.endsWith("group.instance.id"));
        instance.close(CloseOptions.timeout(CLOSE_TIMEOUT)
                .withGroupMembershipOperation(
                        staticMember
                                ? CloseOptions.GroupMembershipOperation.REMAIN_IN_GROUP
                                : CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
    }

    private void fail(Throwable error) {
        if (!stopping) {
            phase = Phase.FAILED;
            fatal.accept(error);
        }
    }

    /** Starts to commit and stop, so that several pipelines can do so side by side. */
    public void requestStop() {
        stopping = true;
    }

    @Override
    public void close() {
        requestStop();
        try {
            thread.join(CLOSE_TIMEOUT.plusSeconds(2).toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        phase = Phase.STOPPED;
    }
}
