package io.melisma.streams;

import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.TimestampExtractor;

/**
 * Times the oldest input record of each partition in a transaction, from the timestamp that it has on its topic until
 * its offset is committed. To Streams it gives the clock's time: a record's own means nothing here, and a negative one
 * would stop the stream.
 */
final class CommitClock implements TimestampExtractor {
    private final InstantSource clock;
    private final Consumer<Duration> latencies;
    private final Map<Integer, Mark> oldest = new ConcurrentHashMap<>();

    private record Mark(String topic, long offset, long timestamp) {}

    CommitClock(InstantSource clock, Consumer<Duration> latencies) {
        this.clock = clock;
        this.latencies = latencies;
    }

    @Override
    public long extract(ConsumerRecord<Object, Object> record, long partitionTime) {
        if (record.value() != null && record.timestamp() > 0 && !oldest.containsKey(record.partition())) {
            oldest.put(record.partition(), new Mark(record.topic(), record.offset(), record.timestamp()));
        }
        return clock.millis();
    }

    /** The partition's records before {@code offset} are committed. */
    void committed(TopicPartition partition, long offset) {
        Mark mark = oldest.get(partition.partition());
        if (mark != null
                && mark.topic().equals(partition.topic())
                && mark.offset() < offset
                && oldest.remove(partition.partition(), mark)) {
            latencies.accept(Duration.ofMillis(Math.max(0, clock.millis() - mark.timestamp())));
        }
    }

    /** For a rebalance: another copy may commit what this one has seen. */
    void forget() {
        oldest.clear();
    }
}
