package io.melisma.streams;

import io.melisma.client.FeedTopics;
import io.melisma.client.Framing;
import io.melisma.client.Topics;
import io.melisma.deployment.PipelineSettings;
import io.melisma.deployment.Topic;
import io.melisma.error.Failure;
import io.melisma.records.Split;
import io.melisma.schemas.registry.RegistryException;
import io.melisma.settings.Units;
import io.melisma.stages.BatchPipeline;
import io.melisma.stages.Feed;
import io.melisma.status.FeedAnswer;
import io.melisma.status.Manifest;
import io.melisma.status.Provenance;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.PolicyViolationException;

/** A process's loaded feeds of one pipeline. Its partitions share each, and the last to let go closes it. */
final class FeedHost implements AutoCloseable {
    private final Topics topics;
    private final BatchPipeline<?> own;
    private final Manifest manifest;
    private final int largestRecord;
    private final Function<String, Framing.Writer> writers;
    private final Map<List<Object>, Shared> loaded = new HashMap<>();
    private final Map<String, Framing.Writer> writersByTopic = new ConcurrentHashMap<>();

    private static final class Shared {
        final Feed feed;
        int users;

        Shared(Feed feed) {
            this.feed = feed;
        }
    }

    /** {@code own} is the running pipeline, and {@code largestRecord} what its producer takes. */
    FeedHost(
            Topics topics,
            BatchPipeline<?> own,
            Manifest manifest,
            int largestRecord,
            Function<String, Framing.Writer> writers) {
        this.topics = topics;
        this.own = own;
        this.manifest = manifest;
        this.largestRecord = largestRecord;
        this.writers = writers;
    }

    int inputPartitions() {
        return topics.partitionCount(Topic.INPUT);
    }

    synchronized Feed acquire(String name, Map<String, String> values) {
        try {
            Shared shared = loaded.computeIfAbsent(List.of(name, values), key -> new Shared(load(name, values)));
            shared.users++;
            return shared.feed;
        } catch (InvalidConfigurationException | PolicyViolationException | RegistryException refused) {
            throw new Failure(
                    "feed_refused", "The feed %s cannot be made: %s".formatted(name, refused.getMessage()), refused);
        }
    }

    synchronized void release(Feed feed) {
        if (loaded.values().removeIf(shared -> shared.feed.equals(feed) && --shared.users == 0)) {
            close(feed.pipeline());
        }
    }

    /** For the topic of a feed that is loaded. */
    Framing.Writer writer(String topic) {
        return Objects.requireNonNull(writersByTopic.get(topic));
    }

    @Override
    public synchronized void close() {
        loaded.values().forEach(shared -> close(shared.feed.pipeline()));
        loaded.clear();
    }

    private Feed load(String name, Map<String, String> values) {
        PipelineSettings settings = topics.pipeline().forFeed(values);
        if (settings.common().batch().bytes() > largestRecord - Topics.FRAMING_BYTES) {
            throw settings.common()
                    .batch()
                    .section()
                    .error(
                            "bytes",
                            "a feed's batch may have %s. Lower it, or raise the pipeline's own."
                                    .formatted(Units.formatBytes(largestRecord - Topics.FRAMING_BYTES)));
        }
        BatchPipeline<?> pipeline = values.isEmpty() ? own : loadAgain(settings);
        try {
            pipeline.prepare();
            Map<Split, FeedAnswer.Terms> terms = new EnumMap<>(Split.class);
            for (Split split : Split.values()) {
                String topic = settings.feedTopic(name, split);
                int partitions = new FeedTopics(topics).ensure(topic, settings);
                writersByTopic.put(topic, writers.apply(topic));
                terms.put(
                        split,
                        new FeedAnswer.Terms(
                                topic,
                                partitions,
                                Feed.recipe(pipeline),
                                settings.common().corpus().orElseThrow().ahead(),
                                pipeline.budget().plannedBytes(),
                                pipeline.manifest(
                                        manifest.generation(),
                                        manifest.partitions(),
                                        Provenance.of(
                                                pipeline.rowSettings(),
                                                pipeline.unicode().orElse(null)))));
            }
            return new Feed(name, pipeline, terms);
        } catch (RuntimeException e) {
            close(pipeline);
            throw e;
        }
    }

    /** A feed reads the vocabularies anew, and they must still be those that made the corpus. */
    private BatchPipeline<?> loadAgain(PipelineSettings settings) {
        try (BatchPipeline<?> now = topics.pipeline().load()) {
            if (!now.fingerprint().equals(own.fingerprint())) {
                throw new Failure(
                        "changed_meaning",
                        "The vocabulary of %s has changed since the pipeline started. Restore it."
                                .formatted(own.name()));
            }
        }
        return settings.load();
    }

    @SuppressWarnings("ReferenceEquality") // The runner closes its own.
    private void close(BatchPipeline<?> pipeline) {
        if (pipeline != own) {
            pipeline.close();
        }
    }
}
