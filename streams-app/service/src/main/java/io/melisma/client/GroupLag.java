package io.melisma.client;

import io.melisma.error.Failure;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Holds a feed back until a consumer group has committed most of what was made for it. */
public final class GroupLag {
    private static final Duration LOOK_EVERY = Duration.ofMillis(200);
    private static final Duration EXPLAIN_AFTER = Duration.ofSeconds(30);

    private final Cluster cluster;
    private final String group;
    private final Consumer<String> notices;
    private final Deque<Unread> unread = new ArrayDeque<>();
    private long bytes;

    private record Unread(TopicPartition partition, long offset, int bytes) {}

    public GroupLag(Cluster cluster, String group, Consumer<String> notices) {
        this.cluster = cluster;
        this.group = group;
        this.notices = notices;
    }

    /** Notes a batch, and returns once the group is at most so many bytes behind. */
    public void await(ConsumerRecord<byte[], byte[]> batch, long mostBytes) {
        unread.add(new Unread(
                new TopicPartition(batch.topic(), batch.partition()), batch.offset(), batch.serializedValueSize()));
        bytes += batch.serializedValueSize();
        await(mostBytes);
    }

    /** Returns once the group has committed everything, or at once if it has never committed. */
    public void finish() {
        if (!cluster.committedOffsets(group).isEmpty()) {
            await(0);
        }
    }

    private void await(long mostBytes) {
        for (long looks = 1; bytes > mostBytes; looks++) {
            Map<TopicPartition, Long> kept = cluster.startOffsets(
                    unread.stream().map(Unread::partition).distinct().toList());
            Map<TopicPartition, Long> committed = cluster.committedOffsets(group);
            unread.removeIf(each -> each.offset() < committed.getOrDefault(each.partition(), 0L));
            bytes = unread.stream().mapToLong(Unread::bytes).sum();
            for (Unread each : unread) {
                if (each.offset() < kept.getOrDefault(each.partition(), 0L)) {
                    throw new Failure(
                            "batches_deleted",
                            ("Kafka deleted batches of %s before the group %s had committed them. Ask for the epoch again."
                                            + " If another job reads this feed, give the consumer one of its own with --name.")
                                    .formatted(each.partition().topic(), group));
                }
            }
            if (looks == EXPLAIN_AFTER.dividedBy(LOOK_EVERY) && !unread.isEmpty()) {
                notices.accept("Waiting for the group %s to commit its offsets in %s."
                        .formatted(group, unread.getLast().partition().topic()));
            }
            if (bytes > mostBytes) {
                Cluster.pause(LOOK_EVERY);
            }
        }
    }
}
