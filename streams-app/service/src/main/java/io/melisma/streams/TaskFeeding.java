package io.melisma.streams;

import io.melisma.batch.Store;
import io.melisma.pipeline.Batch;
import io.melisma.pipeline.StampedBatch;
import io.melisma.stages.Feed;
import io.melisma.stages.FeedBatch;
import io.melisma.stages.Feeding;
import io.melisma.status.FeedAnswer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/** Joins one task's corpus and feeds to Kafka, and gives them time between records. */
final class TaskFeeding implements Feeding {
    static final Duration WORK_EVERY = Duration.ofMillis(10);

    private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    /** A reader sees a batch only once it is committed. */
    private static final long COMMIT_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final Wiring wiring;
    private final FeedHost host;
    private final ProcessorContext<Object, Object> context;
    private final Forwarder forwarder;
    private final Store store;
    private boolean sent;
    private boolean awaited;
    private long committedAt = System.nanoTime();

    TaskFeeding(Wiring wiring, ProcessorContext<Object, Object> context, Forwarder forwarder, Store store) {
        this.wiring = wiring;
        this.host = wiring.feeds().orElseThrow();
        this.context = context;
        this.forwarder = forwarder;
        this.store = store;
    }

    /** Takes steps until none is left or the thread's other partitions are due. */
    void work(BooleanSupplier step) {
        long start = System.nanoTime();
        boolean more = step.getAsBoolean();
        while (more && System.nanoTime() - start < TURN_NANOS) {
            more = step.getAsBoolean();
        }
        if (sent && (!more || awaited || System.nanoTime() - committedAt > COMMIT_NANOS)) {
            context.commit();
            sent = false;
            awaited = false;
            committedAt = System.nanoTime();
        }
    }

    @Override
    public Store store() {
        return store;
    }

    @Override
    public Feed acquire(String name, Map<String, String> settings) {
        return host.acquire(name, settings);
    }

    @Override
    public void release(Feed feed) {
        host.release(feed);
    }

    @Override
    public void send(FeedBatch item) {
        Batch batch = item.collated().batch();
        int partition = context.taskId().partition();
        String topic = item.feed().terms(batch.split()).topic();
        StampedBatch.Stamp stamp = new StampedBatch.Stamp(
                wiring.stamp().pipeline(),
                item.feed().pipeline().fingerprint(),
                wiring.stamp().generation());
        Headers headers = new RecordHeaders();
        byte[] value = host.writer(topic)
                .frame(forwarder.encode(new StampedBatch(stamp, partition, item.number(), batch)), headers);
        byte[] key = (partition + "/" + item.number() + "/" + item.plan()).getBytes(StandardCharsets.UTF_8);
        context.forward(
                new Record<>(
                        new Address(topic, item.outputPartition(), key), value, context.currentSystemTimeMs(), headers),
                PipelineTopology.FEEDS);
        sent = true;
    }

    @Override
    public void publish(String key, Object status) {
        forwarder.publish(key, status);
        if (status instanceof FeedAnswer answer && answer.id() != null) {
            awaited = true;
            context.commit();
        }
        sent = true;
    }
}
