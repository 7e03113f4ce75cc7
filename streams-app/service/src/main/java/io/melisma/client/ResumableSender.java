package io.melisma.client;

import io.melisma.deployment.Topic;
import io.melisma.records.Input;
import io.melisma.status.CorpusEdit;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Sends one load exactly once, however often it is interrupted. It is given the same records and flushes in the same
 * order each time, and passes over those that an unfinished earlier attempt committed.
 */
public final class ResumableSender implements AutoCloseable {
    static final String SUFFIX = ".load-";

    private final SentOffsets offsets = new SentOffsets();
    private final CheckpointedProducer checkpoints;
    private final InputSender sender;
    private final TopicPartition counter;
    private final String load;
    private long step;
    private long passedOver;

    /** @param load a hash of all that decides what is sent, and in which order */
    public ResumableSender(Topics topics, String load) {
        checkpoints = new CheckpointedProducer(
                topics.cluster(),
                topics.pipeline().group() + SUFFIX + load,
                topics.messageBytes(Topic.INPUT),
                offsets::endTransaction);
        this.load = load;
        sender = new InputSender(topics, checkpoints.producer(), offsets);
        counter = topics.partitions(Topic.INPUT).get(0);
        if (isResumed()) {
            offsets.resume(checkpoints.startNote(counter));
        }
    }

    public String load() {
        return load;
    }

    public void send(Input input) {
        // Before the transaction begins: if the registry refuses, closing an empty one waits out its whole timeout.
        sender.writer();
        if (!take(() -> sender.send(input))) {
            passedOver++;
        }
    }

    /** Ends an epoch. Returns the flush's id, unless an earlier attempt sent it. */
    public Optional<String> flush(int epoch) {
        return flush(() -> sender.flush(false, epoch));
    }

    /** The same for a flush that changes the corpus. */
    public Optional<String> edit(CorpusEdit edit) {
        return flush(() -> sender.edit(edit));
    }

    private Optional<String> flush(Supplier<String> flush) {
        AtomicReference<@Nullable String> id = new AtomicReference<>();
        take(() -> id.set(flush.get()));
        checkpoints.commit();
        return Optional.ofNullable(id.get());
    }

    /** How many records an earlier attempt had sent. */
    public long passedOver() {
        return passedOver;
    }

    /** Keeps what was sent, for a later attempt to go on from. */
    public void pause() {
        checkpoints.commit();
    }

    /** Commits the rest. The same load may then be sent anew. */
    public void complete() {
        checkpoints.commit();
        checkpoints.advance(counter, 0, () -> {});
        checkpoints.commit();
        checkpoints.discard();
    }

    public boolean isResumed() {
        return checkpoints.start(counter) > 0;
    }

    /** Where the load's records lie, those of earlier attempts too. */
    public SentOffsets offsets() {
        return offsets;
    }

    private boolean take(Runnable writes) {
        boolean due = ++step > checkpoints.start(counter);
        if (due) {
            checkpoints.advance(counter, step, writes);
        }
        return due;
    }

    @Override
    public void close() {
        checkpoints.close();
    }
}
