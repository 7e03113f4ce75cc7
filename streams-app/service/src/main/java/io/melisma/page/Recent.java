package io.melisma.page;

import io.melisma.client.Cluster;
import io.melisma.client.ErrorRecord;
import io.melisma.client.FeedEpoch;
import io.melisma.client.OutputTopic;
import io.melisma.client.StatusTopic;
import io.melisma.client.Tail;
import io.melisma.client.Topics;
import io.melisma.deployment.Topic;
import io.melisma.error.Failure;
import io.melisma.pipeline.Batch;
import io.melisma.pipeline.StampedBatch;
import io.melisma.records.Split;
import io.melisma.stages.BatchPipeline;
import io.melisma.status.CorpusSummary;
import io.melisma.tensor.Tensor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** What a pipeline committed last, read from its topics when someone asks. */
record Recent(Cluster cluster, Watched pipeline) {
    /** The very last batch is often the short remainder of a flush, so the fullest of a few is shown. */
    private static final int BATCHES_COMPARED = 3;

    private static final int MOST_REJECTIONS = 50;
    private static final Duration FEED_TIMEOUT = Duration.ofSeconds(20);

    record Found(@Nullable ShownBatch batch) {}

    /** @param shifts how many of all its rows have each transposition */
    record ShownBatch(
            int partition,
            long sequence,
            int epoch,
            int size,
            List<String> shapes,
            Map<Integer, Integer> shifts,
            List<ShownRow> rows) {}

    record Rejected(String reason, String message, int partition, long offset) {}

    private record Timed<T>(long time, T value) {}

    /** Each turn starts at another partition. */
    Found batch(Split split, int turn) {
        if (!(pipeline.loaded() instanceof BatchPipeline<?> loaded)) {
            throw new Refusal(404, "The pipeline makes annotations, and has no splits.");
        }
        Topics topics = topics();
        try (Tail tail = new Tail(topics, Topic.of(split))) {
            List<TopicPartition> partitions = new ArrayList<>(tail.partitions());
            Collections.rotate(partitions, turn);
            for (TopicPartition partition : partitions) {
                Optional<StampedBatch> fullest =
                        tail.last(List.of(partition), BATCHES_COMPARED, record -> record).stream()
                                .map(decoder(OutputTopic.batches(topics, split)))
                                .reduce((older, newer) -> isBetter(older, newer) ? older : newer);
                if (fullest.isPresent()) {
                    return new Found(show(loaded, fullest.get()));
                }
            }
        }
        return new Found(pipeline.settings().hasCorpus() ? show(loaded, firstOfFeed(topics, split)) : null);
    }

    CorpusSummary corpus() {
        if (!pipeline.settings().hasCorpus()) {
            throw new Refusal(404, "The pipeline makes one pass, and has no corpus.");
        }
        return StatusTopic.read(topics()).corpus();
    }

    /** A feed makes nothing until someone asks. */
    private static StampedBatch firstOfFeed(Topics topics, Split split) {
        try {
            return FeedEpoch.firstBatch(topics, split, FEED_TIMEOUT);
        } catch (Failure e) {
            throw new Refusal(409, String.valueOf(e.getMessage()));
        }
    }

    List<ShownRow> annotations() {
        if (pipeline.settings().makesBatches()) {
            throw new Refusal(404, "The pipeline makes batches. Ask for train or validation.");
        }
        ShownRow.Viewer viewer = new ShownRow.Viewer(pipeline.loaded());
        Topics topics = topics();
        return newest(
                topics,
                Topic.OUTPUT,
                ShownRow.MOST,
                decoder(OutputTopic.annotations(topics)).andThen(viewer::annotation));
    }

    List<Rejected> rejections() {
        return newest(topics(), Topic.ERRORS, MOST_REJECTIONS, record -> {
            ErrorRecord error = ErrorRecord.read(record.headers());
            return new Rejected(error.reason(), error.message(), error.partition(), error.offset());
        });
    }

    private static boolean isBetter(StampedBatch older, StampedBatch newer) {
        return older.stamp().equals(newer.stamp())
                && older.batch().rows() > newer.batch().rows();
    }

    private static ShownBatch show(BatchPipeline<?> loaded, StampedBatch stamped) {
        if (!stamped.stamp().fingerprint().equals(loaded.fingerprint())) {
            throw new Refusal(
                    409,
                    "The last batch has fingerprint %s, but this process has %s, so its ids would be misread."
                            .formatted(stamped.stamp().fingerprint(), loaded.fingerprint()));
        }
        Batch batch = stamped.batch();
        Map<Integer, Integer> shifts = new TreeMap<>();
        Tensor shift = batch.tensors().get("shift");
        for (int row = 0; shift != null && row < batch.rows(); row++) {
            shifts.merge(shift.get(row), 1, Integer::sum);
        }
        ShownRow.Viewer viewer = new ShownRow.Viewer(loaded);
        List<ShownRow> rows = IntStream.range(0, Math.min(batch.rows(), ShownRow.MOST))
                .mapToObj(row -> viewer.row(batch, row))
                .toList();
        return new ShownBatch(
                stamped.partition(), stamped.sequence(), batch.epoch(), batch.rows(), batch.shapes(), shifts, rows);
    }

    private static <T> List<T> newest(
            Topics topics, Topic topic, int count, Function<ConsumerRecord<byte[], byte[]>, T> reader) {
        try (Tail tail = new Tail(topics, topic)) {
            List<Timed<T>> all = new ArrayList<>(tail.last(
                    tail.partitions(), count, record -> new Timed<>(record.timestamp(), reader.apply(record))));
            all.sort(Comparator.comparingLong(Timed::time));
            Collections.reverse(all);
            return all.stream().limit(count).map(Timed::value).toList();
        }
    }

    private static <T> Function<ConsumerRecord<byte[], byte[]>, T> decoder(OutputTopic<T> topic) {
        return record -> {
            try {
                return topic.decode(record);
            } catch (Failure e) {
                throw new Refusal(
                        502,
                        "Offset %d of %s, partition %d, cannot be decoded; does something else write there?"
                                .formatted(record.offset(), record.topic(), record.partition()));
            }
        };
    }

    private Topics topics() {
        try {
            return Topics.existing(cluster, pipeline.settings());
        } catch (Failure e) {
            throw new Refusal(409, "The pipeline's topics cannot be read yet. Try again in a moment.");
        }
    }
}
