package io.melisma.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;

class CommitClockTest {
    private static final long NOW = 10_000;

    private final List<Long> latencies = new ArrayList<>();
    private final CommitClock clock = new CommitClock(
            InstantSource.fixed(Instant.ofEpochMilli(NOW)), latency -> latencies.add(latency.toMillis()));

    @Test
    void eachCommitTimesThePartitionsOldestRecordOnce() {
        read(0, 5, 7_000);
        read(0, 6, 8_000);
        read(1, 0, 1_000);
        clock.committed(new TopicPartition("in", 0), 5);
        assertThat(latencies).isEmpty();

        clock.committed(new TopicPartition("in", 0), 7);
        clock.committed(new TopicPartition("in", 0), 7);
        read(0, 7, 9_500);
        clock.committed(new TopicPartition("in", 0), 8);
        assertThat(latencies).containsExactly(3_000L, 500L);
    }

    @Test
    void aMissingTimestampIsNotTimedAndAFutureOneCountsAsNoWait() {
        read(0, 0, -1);
        read(1, 0, NOW + 5_000);
        clock.committed(new TopicPartition("in", 0), 1);
        clock.committed(new TopicPartition("in", 1), 1);
        assertThat(latencies).containsExactly(0L);
    }

    @Test
    void aRecordThatAnotherCopyTookOverIsNotTimed() {
        read(0, 0, 1_000);
        clock.forget();
        read(0, 90, 9_000);
        clock.committed(new TopicPartition("in", 0), 91);
        assertThat(latencies).containsExactly(1_000L);
    }

    private void read(int partition, long offset, long timestamp) {
        ConsumerRecord<Object, Object> record = new ConsumerRecord<>(
                "in",
                partition,
                offset,
                timestamp,
                TimestampType.CREATE_TIME,
                0,
                0,
                null,
                "value",
                new RecordHeaders(),
                Optional.empty());
        assertThat(clock.extract(record, 0)).isEqualTo(NOW);
    }
}
