package io.melisma.stages;

import io.melisma.attributes.Selection;
import io.melisma.batch.BatchSettings;
import io.melisma.batch.BlockBatches;
import io.melisma.batch.Pool;
import io.melisma.batch.Pooled;
import io.melisma.corpus.Recipe;
import io.melisma.input.Effort;
import io.melisma.pipeline.Example;
import io.melisma.pipeline.Fingerprint;
import io.melisma.pipeline.Piece;
import io.melisma.random.Draws;
import io.melisma.records.Split;
import io.melisma.status.FeedAnswer;
import io.melisma.status.StatusJson;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A pipeline as one feed's settings make it, and where its batches go. All partitions of a process share it. */
public record Feed(String name, BatchPipeline<?> pipeline, Map<Split, FeedAnswer.Terms> terms) implements Recipe {
    /** A hash of all settings that decide a feed's batches. */
    public static String recipe(BatchPipeline<?> pipeline) {
        BatchSettings batch = pipeline.common().batch();
        return selection(pipeline)
                .addTo(new Fingerprint())
                .add("fingerprint", pipeline.fingerprint())
                .add(
                        "rows",
                        new String(
                                StatusJson.write(
                                        new TreeMap<>(pipeline.loadedKind().rowSettings())),
                                StandardCharsets.UTF_8))
                .add(
                        "batch",
                        "%s %s %s"
                                .formatted(
                                        batch.rows().orElse(0), batch.tokens().orElse(0), batch.bytes()))
                .add(
                        "shuffle",
                        "%s %s %s"
                                .formatted(
                                        pipeline.shuffle().rows() > 0,
                                        batch.shuffleBytes(),
                                        pipeline.common().seed()))
                .add("epoch_rows", epochRows(pipeline).orElse(0L))
                .finish();
    }

    public FeedAnswer.Terms terms(Split split) {
        return Objects.requireNonNull(terms.get(split));
    }

    static Selection selection(BatchPipeline<?> pipeline) {
        return pipeline.common().corpus().map(CorpusSettings::selection).orElse(Selection.ALL);
    }

    static Optional<Long> epochRows(BatchPipeline<?> pipeline) {
        return pipeline.common().corpus().flatMap(CorpusSettings::epochRows);
    }

    @Override
    public List<Piece> sample(Example example, int epoch) {
        try (Effort effort = Effort.within(pipeline.common().limits().recordBytes())) {
            List<Piece> pieces = pipeline.stages().sample().sample(example, epoch, new Uncounted(effort, pipeline));
            pipeline.checkSize(pieces);
            return pieces;
        }
    }

    @Override
    public Pooled pool(Piece piece) {
        return Pooled.ofFeed(piece, pipeline.layout());
    }

    @Override
    public BlockBatches arrange(List<BlockBatches.Part> parts, Draws draws) {
        return new BlockBatches(parts, pipeline.layout(), pipeline.budget(), shuffle(), draws);
    }

    @Override
    public double rows(Piece piece) {
        return pipeline.layout()
                .packing()
                .map(packing -> (double) IntStream.range(0, piece.rows())
                                .mapToLong(row -> packing.cells(piece, row))
                                .sum()
                        / packing.capacity())
                .orElse((double) piece.rows());
    }

    @Override
    public int rowsInBatch(Piece piece) {
        return pipeline.budget().rows(pipeline.layout().extents(piece));
    }

    @Override
    public Pool.Shuffle shuffle() {
        return pipeline.shuffle();
    }
}
