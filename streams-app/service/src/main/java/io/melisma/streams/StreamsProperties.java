package io.melisma.streams;

import io.melisma.client.Topics;
import io.melisma.deployment.Connection;
import io.melisma.deployment.PipelineSettings;
import io.melisma.deployment.Topic;
import io.melisma.pipeline.TensorForm;
import io.melisma.settings.Section;
import io.melisma.settings.Spelling;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.StreamsConfig;

/** The properties of a pipeline's Streams instance: our defaults, overridden by the {@code kafka} section. */
public final class StreamsProperties {
    private static final String PREFIX = "^(admin|producer|((main|restore|global)\\.)?consumer)\\.";
    /** A changelog record, with its framing. */
    private static final int SMALLEST_REQUEST_BYTES = 1024 * 1024;

    private static final Set<String> BUFFERS = Set.of(
            ProducerConfig.BUFFER_MEMORY_CONFIG,
            ConsumerConfig.FETCH_MAX_BYTES_CONFIG,
            ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG);
    private static final long BUFFER_BYTES = 32L << 20;
    private static final int BATCH_BYTES = 256 * 1024;
    private static final int TRANSACTION_TIMEOUT_MS = 60_000;
    /** The most that a broker allows, unless it was configured otherwise. */
    private static final int LONGEST_TRANSACTION_MS = 900_000;

    private static final Map<String, String> RESERVED = Map.of(
            StreamsConfig.APPLICATION_ID_CONFIG, "Use application_id, at the top of the file.",
            ConsumerConfig.GROUP_ID_CONFIG, "The group is <application_id>.<pipeline>.",
            ProducerConfig.TRANSACTIONAL_ID_CONFIG, "It starts with <application_id>.<pipeline>.");

    private StreamsProperties() {}

    /** Fails on a value that Kafka would refuse, and returns a warning for each key that deserves one. */
    public static List<String> check(Connection connection, List<PipelineSettings> pipelines) {
        Section section = connection.kafkaSection();
        Map<String, ConfigDef.ConfigKey> known = new TreeMap<>();
        List.of(
                        AdminClientConfig.configDef(),
                        ProducerConfig.configDef(),
                        ConsumerConfig.configDef(),
                        StreamsConfig.configDef())
                .forEach(definition -> known.putAll(definition.configKeys()));
        List<String> warnings = new ArrayList<>();
        section.properties().forEach((key, value) -> {
            String plain = key.replaceFirst(PREFIX, "");
            if (RESERVED.containsKey(plain)) {
                throw section.error(key, "each pipeline sets its own. " + RESERVED.get(plain));
            }
            ConfigDef.ConfigKey definition = known.get(plain);
            if (definition != null) {
                checkValue(section, key, value, definition);
            } else if (!key.startsWith(StreamsConfig.TOPIC_PREFIX) && !key.startsWith("config.providers")) {
                warnings.add("%s: Kafka does not know this property; it is passed on all the same.%s"
                        .formatted(
                                section.where(key),
                                Spelling.nearest(plain, known.keySet())
                                        .map(name -> " Did you mean '" + name + "'?")
                                        .orElse("")));
            }
        });
        if (!isTransactional(connection)) {
            warnings.add(section.where(StreamsConfig.PROCESSING_GUARANTEE_CONFIG)
                    + ": a crash will now repeat rows, and can lose those that were buffered.");
        }
        long timeout = transactionTimeout(connection);
        if (commitInterval(connection).orElse(0L) > timeout && isTransactional(connection)) {
            throw section.error(
                    StreamsConfig.COMMIT_INTERVAL_MS_CONFIG,
                    "Kafka would abort each transaction first, after %d ms. Lower this, or raise transaction.timeout.ms."
                            .formatted(timeout));
        }
        pipelines.forEach(pipeline -> checkRequestSize(connection, pipeline));
        return warnings;
    }

    private static boolean isTransactional(Connection connection) {
        return !StreamsConfig.AT_LEAST_ONCE.equals(connection.kafka().get(StreamsConfig.PROCESSING_GUARANTEE_CONFIG));
    }

    private static void checkValue(Section section, String key, String value, ConfigDef.ConfigKey definition) {
        try {
            Object parsed = ConfigDef.parseType(key, value, definition.type);
            if (definition.validator != null) {
                definition.validator.ensureValid(key, parsed);
            }
        } catch (ConfigException e) {
            String advice =
                    definition.type == ConfigDef.Type.CLASS ? ". Put its jar in the folder MELISMA_PLUGINS." : ".";
            throw section.error(key, String.valueOf(e.getMessage()).replaceFirst("\\.$", "") + advice);
        }
    }

    private static void checkRequestSize(Connection connection, PipelineSettings pipeline) {
        int needed = Math.max(SMALLEST_REQUEST_BYTES, pipeline.common().batch().bytes() + Topics.FRAMING_BYTES);
        for (String name : List.of(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, ProducerConfig.BUFFER_MEMORY_CONFIG)) {
            producerKey(connection, name).ifPresent(key -> {
                long given = number(connection, key).orElseThrow();
                if (given < needed) {
                    throw connection
                            .kafkaSection()
                            .error(
                                    key,
                                    "%d is too small for the batches and state of %s. Set it to %d or more, or leave it out."
                                            .formatted(given, pipeline.name(), needed));
                }
            });
        }
    }

    /** The largest record that the pipeline's producer will take, if the topics ask for {@code wanted}. */
    static int requestBytes(Connection connection, int wanted) {
        long limit = Math.max(SMALLEST_REQUEST_BYTES, wanted);
        for (String name : List.of(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, ProducerConfig.BUFFER_MEMORY_CONFIG)) {
            limit = Math.min(limit, producerNumber(connection, name).orElse(limit));
        }
        return (int) limit;
    }

    private static Optional<Long> number(Connection connection, String key) {
        return Optional.ofNullable(connection.kafka().get(key)).map(given -> Long.parseLong(given.strip()));
    }

    private static Optional<Long> producerNumber(Connection connection, String name) {
        return producerKey(connection, name).flatMap(key -> number(connection, key));
    }

    private static Optional<String> producerKey(Connection connection, String name) {
        return List.of(StreamsConfig.producerPrefix(name), name).stream()
                .filter(connection.kafka()::containsKey)
                .findFirst();
    }

    /** There is nothing to ask for if the user has chosen an interval, or if Streams' own is as short. */
    static boolean asksForCommits(Connection connection) {
        return commitInterval(connection).isEmpty() && longestCommitInterval(connection) > CommitPace.USUAL_MS;
    }

    /** A twelfth of the transaction's timeout, from one to five seconds. {@link CommitPace} asks for commits sooner. */
    static long longestCommitInterval(Connection connection) {
        return Math.max(CommitPace.USUAL_MS, Math.min(transactionTimeout(connection), TRANSACTION_TIMEOUT_MS) / 12);
    }

    private static Optional<Long> commitInterval(Connection connection) {
        return number(connection, StreamsConfig.COMMIT_INTERVAL_MS_CONFIG);
    }

    /** The user's; or a minute, or twice their commit interval if that is more. */
    public static long transactionTimeout(Connection connection) {
        long interval = Math.min(commitInterval(connection).orElse(0L), LONGEST_TRANSACTION_MS / 2);
        return producerNumber(connection, ProducerConfig.TRANSACTION_TIMEOUT_CONFIG)
                .orElse(Math.max(TRANSACTION_TIMEOUT_MS, 2 * interval));
    }

    /** A second thread needs a core and a partition. It has buffers of its own, so those must be of the usual size. */
    static int threads(Connection connection, int cores, int partitions, int requestBytes) {
        boolean usualBuffers = 2L * requestBytes <= BUFFER_BYTES
                && connection.kafka().keySet().stream()
                        .noneMatch(key -> BUFFERS.contains(key.replaceFirst(PREFIX, "")));
        return cores > 1 && partitions > 1 && usualBuffers ? 2 : 1;
    }

    /**
     * A feed can outrun its broker and fill any buffer, and is no faster for a larger one. It needs only an open batch
     * for each partition of its topic and of the changelog, and a few on their way.
     */
    private static long feedBufferBytes(Topics topics) {
        long batches = 8L + topics.partitionCount(Topic.TRAIN) + topics.partitionCount(Topic.INPUT);
        return batches
                * producerNumber(topics.cluster().connection(), ProducerConfig.BATCH_SIZE_CONFIG)
                        .orElse((long) BATCH_BYTES);
    }

    /** {@code cores} is this pipeline's share of the process's. */
    static Properties of(Topics topics, int cores, int requestBytes, Path stateDir) {
        Connection connection = topics.cluster().connection();
        Properties properties = new Properties();
        properties.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        properties.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, longestCommitInterval(connection));
        properties.put(
                StreamsConfig.NUM_STREAM_THREADS_CONFIG,
                threads(connection, cores, topics.partitionCount(Topic.INPUT), requestBytes));
        // A task has one partition, so there is none to wait for. Even looking formats a string for each record.
        properties.put(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, StreamsConfig.MAX_TASK_IDLE_MS_DISABLED);
        properties.put(StreamsConfig.REPLICATION_FACTOR_CONFIG, topics.replication());
        properties.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, SharedRocksMemory.class);
        properties.put(StreamsConfig.ENABLE_METRICS_PUSH_CONFIG, false);
        // There is no global store; this only spares operators a warning about one.
        properties.put("processing.exception.handler.global.enabled", true);
        // A crashed copy's partitions wait this long for another.
        properties.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 15_000);
        // A new copy gets partitions once it has restored their state, and Streams would look only every ten minutes.
        properties.put(StreamsConfig.PROBING_REBALANCE_INTERVAL_MS_CONFIG, 60_000);
        // A thread learns that another has joined at its next heartbeat.
        properties.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 500);
        properties.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 100);
        properties.put(ProducerConfig.BATCH_SIZE_CONFIG, BATCH_BYTES);
        properties.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "lz4");
        properties.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, requestBytes);
        properties.put(
                ProducerConfig.BUFFER_MEMORY_CONFIG,
                topics.pipeline().hasCorpus()
                        ? Math.max(Math.min(BUFFER_BYTES, feedBufferBytes(topics)), requestBytes)
                        : Math.max(BUFFER_BYTES, 2L * requestBytes));
        // Streams checks the commit interval against the prefixed key alone.
        properties.put(StreamsConfig.producerPrefix(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG), (int)
                transactionTimeout(connection));
        if (topics.pipeline().topics().source().isPresent() && !isTransactional(connection)) {
            // Else it would read the source's copies of an aborted transaction too.
            properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        }
        if (topics.pipeline().hasCorpus()) { // Feeds are made between polls, and a poll with no input waits this long.
            properties.put(StreamsConfig.POLL_MS_CONFIG, TaskFeeding.WORK_EVERY.toMillis());
            if (!topics.pipeline().kind().compressesFeeds()
                    && topics.pipeline().common().tensors() == TensorForm.COMPACT) {
                properties.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "none");
            }
        }
        properties.putAll(connection.kafka());
        properties.put(StreamsConfig.APPLICATION_ID_CONFIG, topics.pipeline().group());
        properties.put(StreamsConfig.STATE_DIR_CONFIG, stateDir.toString());
        return properties;
    }
}
