package io.melisma.streams;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.errors.TaskMigratedException;

/**
 * A stream thread's transactional producer, which commits only while its {@link TransactionGuard} is whole. It reports
 * every curable failure as being fenced, the one answer that makes Streams drop all of a thread's tasks together.
 */
final class GuardedProducer extends KafkaProducer<byte[], byte[]> {
    /** By then all is committed or given up. Without a limit, a request to an absent broker would hold the thread. */
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);

    private final TransactionGuard guard;
    private final IntFunction<Map<TopicPartition, OffsetAndMetadata>> committedOffset;
    private final CommitClock clock;
    private Map<TopicPartition, OffsetAndMetadata> sent = Map.of();

    /** @param committedOffset of an input partition, as the group has it now */
    GuardedProducer(
            Map<String, Object> config,
            TransactionGuard guard,
            IntFunction<Map<TopicPartition, OffsetAndMetadata>> committedOffset,
            CommitClock clock) {
        super(config, new ByteArraySerializer(), new ByteArraySerializer());
        this.guard = guard;
        this.committedOffset = committedOffset;
        this.clock = clock;
    }

    /** Streams calls this on the stream thread, before it starts the first task on this producer. */
    @Override
    public void initTransactions() {
        super.initTransactions();
        guard.bindToThisThread();
    }

    @Override
    public void beginTransaction() {
        guarded(super::beginTransaction);
    }

    /** Streams would blame a late failure on one task, perhaps one that is gone; it learns of it at its next call. */
    @Override
    public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record, Callback callback) {
        try {
            guard.requireWhole();
            return super.send(record, (metadata, error) -> {
                if (error != null) {
                    guard.breakWith(CurableErrors.ofTransaction(error));
                }
                if (error == null || !guard.isCurable()) {
                    callback.onCompletion(metadata, error);
                }
            });
        } catch (RuntimeException e) {
            throw new KafkaException(reported(e));
        }
    }

    /**
     * Only its offsets let the group refuse the transaction of a thread that has lost its partitions. Streams has none
     * for a task that has read nothing since it started, so the batches that its clock sent get the standing offset.
     */
    @Override
    public void sendOffsetsToTransaction(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group) {
        guarded(() -> {
            sent = offsets.isEmpty() ? committedOffset.apply(guard.lastPartition()) : offsets;
            super.sendOffsetsToTransaction(sent, group);
        });
    }

    @Override
    public void commitTransaction() {
        guarded(super::commitTransaction);
        sent.forEach((partition, next) -> clock.committed(partition, next.offset()));
    }

    @Override
    public void abortTransaction() {
        guard.breakWith(new TaskMigratedException("Streams aborted the transaction for one of its tasks"));
        super.abortTransaction();
    }

    @Override
    public void close() {
        close(CLOSE_TIMEOUT);
    }

    private void guarded(Runnable call) {
        try {
            guard.requireWhole();
            call.run();
        } catch (RuntimeException e) {
            throw reported(e);
        }
    }

    private RuntimeException reported(RuntimeException error) {
        guard.breakWith(CurableErrors.ofTransaction(error));
        if (!guard.isCurable()) {
            return error;
        }
        ProducerFencedException fenced = new ProducerFencedException("The work since the last commit is done again");
        fenced.initCause(error);
        return fenced;
    }
}
