package io.melisma.faults;

import io.melisma.client.Cluster;
import io.melisma.client.FeedEpoch;
import io.melisma.client.FeedLink;
import io.melisma.client.Topics;
import io.melisma.pipeline.Batch;
import io.melisma.records.Split;
import io.melisma.schemas.registry.WireFormat;
import io.melisma.tensor.Tensor;
import io.melisma.wire.BatchCodec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Reads epoch after epoch of a feed, slowly, so that every fault strikes during one. */
final class Trainer implements AutoCloseable {
    static final String PIPELINE = "kept";
    private static final int DIFFERENT_EPOCHS = 3;
    private static final int AHEAD_BYTES = 10_000;

    private final Topics topics;
    private final List<List<Integer>> epochs = new ArrayList<>();
    private final CompletableFuture<Void> done;
    private List<Integer> validation = List.of();
    private volatile boolean stopping;

    /** @param wrongEpochs those whose batches, or their order, differ from the reference's */
    record Verdict(long batches, long wrongEpochs) {}

    Trainer(Topics topics) {
        this.topics = topics;
        done = CompletableFuture.runAsync(
                () -> {
                    while (!stopping) {
                        epochs.add(read(
                                topics,
                                Split.TRAIN,
                                epochs.size() % DIFFERENT_EPOCHS,
                                () -> Cluster.pause(Duration.ofMillis(stopping ? 0 : 50))));
                    }
                },
                task -> new Thread(task, "trainer").start());
    }

    /** Raises what has stopped the reading, if anything has. */
    void requireRunning() {
        done.getNow(null);
    }

    void readValidation() {
        validation = read(topics, Split.VALIDATION, 0, () -> {});
    }

    Verdict compare(Topics reference) {
        List<List<Integer>> right = IntStream.range(0, DIFFERENT_EPOCHS)
                .mapToObj(epoch -> read(reference, Split.TRAIN, epoch, () -> {}))
                .toList();
        long wrong = IntStream.range(0, epochs.size())
                .filter(epoch -> !epochs.get(epoch).equals(right.get(epoch % DIFFERENT_EPOCHS)))
                .count();
        return new Verdict(
                epochs.stream().mapToLong(List::size).sum(),
                wrong + (validation.equals(read(reference, Split.VALIDATION, 0, () -> {})) ? 0 : 1));
    }

    /** A hash of each batch's tensors and origins. */
    private static List<Integer> read(Topics topics, Split split, int epoch, Runnable step) {
        List<Integer> hashes = new ArrayList<>();
        try (FeedLink link = new FeedLink(topics, "default", Harness.PATIENCE, notice -> {})) {
            new FeedEpoch(link, null, split, epoch).read(Long.MAX_VALUE, AHEAD_BYTES, record -> {
                Batch batch = BatchCodec.decode(BatchCodec.schema(), record.value(), WireFormat.PREFIX_BYTES)
                        .batch();
                step.run();
                return hashes.add(Objects.hash(
                        batch.origins(),
                        batch.tensors().values().stream().map(Tensor::data).toList()));
            });
        }
        return hashes;
    }

    /** Returns at the end of the epoch. */
    @Override
    public void close() {
        stopping = true;
        done.join();
    }
}
