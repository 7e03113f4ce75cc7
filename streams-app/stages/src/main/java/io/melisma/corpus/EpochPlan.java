package io.melisma.corpus;

import io.melisma.batch.BlockBatches;
import io.melisma.error.Rejection;
import io.melisma.pipeline.Example;
import io.melisma.pipeline.Piece;
import io.melisma.random.Draws;
import io.melisma.random.Hashes;
import io.melisma.records.RecordName;
import io.melisma.records.Split;
import io.melisma.status.FeedAnswer;
import io.melisma.status.Snapshot;
import io.melisma.tensor.PackedInts;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One partition's batches of one split and epoch. The hashes of the ids are cut into buckets, which are visited in the
 * epoch's own order. A block is as many buckets as fill the shuffle memory, and its rows are shuffled together. The plan
 * remembers only where each block starts, so any batch can be made again from the corpus.
 */
public final class EpochPlan {
    private static final int BUCKETS_PER_BLOCK = 256;
    private static final int MOST_BITS = 20;
    // What a block holds on the heap beside its ids.
    private static final int PIECE_BYTES = 300;
    private static final int ARRAY_BYTES = 32;
    private static final int ROW_BYTES = 8;

    private final Versions versions;
    private final Recipe recipe;
    private final Split split;
    private final int epoch;
    private final int partition;
    private final OptionalLong quota;
    private final int bits;
    private final List<Start> blocks = new ArrayList<>();
    private final Map<String, Long> rejected = new TreeMap<>();
    private @Nullable String rejection;
    private Start next = new Start(0, 0, 0, 0);
    private boolean complete;

    /** A block's place: the pass over the corpus, how many buckets of it came before, and the batches and rows before. */
    private record Start(int pass, int bucket, long batches, long rows) {}

    /** {@code bytes} is about what it holds on the heap. */
    public record Made(int number, long firstBatch, BlockBatches batches, long bytes) {}

    private record Gathered(List<Piece> pieces, int nextBucket, long bytes) {}

    /** With a {@code quota} of rows, it stops there, or goes over the corpus again with fresh draws. */
    public EpochPlan(
            Versions versions,
            Recipe recipe,
            Snapshot.Size size,
            Split split,
            int epoch,
            int partition,
            OptionalLong quota) {
        this.versions = versions;
        this.recipe = recipe;
        this.split = split;
        this.epoch = epoch;
        this.partition = partition;
        this.quota = quota;
        double bytes = (double) size.examples() * PIECE_BYTES + (double) size.tokens() * ROW_BYTES;
        long buckets = (long) Math.min(
                (double) size.examples(),
                bytes * BUCKETS_PER_BLOCK / (double) recipe.shuffle().bytes());
        this.bits = Math.min(MOST_BITS, Long.SIZE - Long.numberOfLeadingZeros(buckets));
        this.complete = size.examples() == 0 || quota.orElse(1) == 0;
    }

    /** This partition's part of so many rows, such that the parts add up. */
    public static long share(long rows, List<Long> weights, int partition) {
        BigInteger before =
                weights.stream().limit(partition).map(BigInteger::valueOf).reduce(BigInteger.ZERO, BigInteger::add);
        BigInteger all = weights.stream()
                .map(BigInteger::valueOf)
                .reduce(BigInteger.ZERO, BigInteger::add)
                .max(BigInteger.ONE);
        UnaryOperator<BigInteger> upTo =
                weight -> weight.multiply(BigInteger.valueOf(rows)).divide(all);
        return upTo.apply(before.add(BigInteger.valueOf(weights.get(partition))))
                .subtract(upTo.apply(before))
                .longValue();
    }

    public boolean isComplete() {
        return complete;
    }

    public int blocks() {
        return blocks.size();
    }

    /** How many batches are known so far. */
    public long batches() {
        return next.batches();
    }

    public FeedAnswer.Plan describe(String id) {
        return new FeedAnswer.Plan(id, batches(), complete, new TreeMap<>(rejected), rejection);
    }

    /** Finds the next block, which it returns unless that has no rows. */
    public Optional<Made> extend(long version) {
        Start start = next;
        Gathered gathered = gather(version, start, start.pass() == 0);
        Optional<Made> made = Optional.of(gathered)
                .filter(any -> !gathered.pieces().isEmpty())
                .map(any -> arrange(blocks.size(), start, gathered));
        made.ifPresent(any -> blocks.add(start));
        long batches =
                start.batches() + made.map(block -> block.batches().count()).orElse(0);
        long rows = start.rows() + made.map(block -> block.batches().rows()).orElse(0);
        boolean passed = gathered.nextBucket() == 1 << bits;
        next = passed
                ? new Start(start.pass() + 1, 0, batches, rows)
                : new Start(start.pass(), gathered.nextBucket(), batches, rows);
        boolean barren = blocks.isEmpty() || blocks.get(blocks.size() - 1).pass() < start.pass();
        complete = rows >= quota.orElse(Long.MAX_VALUE) || (passed && (quota.isEmpty() || barren));
        if (complete && rows < quota.orElse(0)) {
            rejected.put("missing_epoch_rows", quota.orElse(0) - rows);
            rejection = Objects.requireNonNullElse(
                    rejection,
                    "every example of partition %d, so the epoch is short of epoch_rows.".formatted(partition));
        }
        return made;
    }

    /** The number of the block that holds a batch which is known. */
    public int blockOf(long batch) {
        int found =
                Collections.binarySearch(blocks, new Start(0, 0, batch, 0), Comparator.comparingLong(Start::batches));
        return found >= 0 ? found : -found - 2;
    }

    public Made make(long version, int block) {
        return arrange(block, blocks.get(block), gather(version, blocks.get(block), false));
    }

    private Gathered gather(long version, Start start, boolean counting) {
        int drawn = start.pass() == 0 ? epoch : Hashes.below(Hashes.combine(epoch, start.pass()), Integer.MAX_VALUE);
        int[] order = recipe.shuffle().rows() == 0
                ? IntStream.range(0, 1 << bits).toArray()
                : draws(start.pass()).named("buckets").permutation(1 << bits, 0);
        List<Piece> pieces = new ArrayList<>();
        long bytes = 0;
        int at = start.bucket();
        while (at < order.length && bytes < recipe.shuffle().bytes()) {
            for (Example example : versions.bucket(version, split, order[at++], bits)) {
                List<Piece> own = sample(example, drawn, counting);
                // An example without rows counts too, so that the work for a block has a bound.
                bytes += own.isEmpty() ? bytes(example.arrays(), 0) : 0;
                for (Piece piece : own) {
                    pieces.add(
                            drawn == epoch
                                    ? piece
                                    : new Piece(piece.origins(), split, epoch, piece.rows(), piece.arrays()));
                    bytes += bytes(piece.arrays(), piece.rows());
                }
            }
        }
        return new Gathered(pieces, at, bytes);
    }

    private List<Piece> sample(Example example, int drawn, boolean counting) {
        try {
            return recipe.sample(example, drawn);
        } catch (Rejection e) {
            if (counting) {
                rejected.merge(e.reason().label(), 1L, Long::sum);
                rejection = Objects.requireNonNullElse(
                        rejection,
                        String.valueOf(new RecordName(
                                        example.origin().id(), example.origin().source())
                                .on(e)
                                .getMessage()));
            }
            return List.of();
        }
    }

    private Made arrange(int number, Start start, Gathered gathered) {
        Draws draws = draws(start.pass()).named("block " + start.bucket());
        return new Made(
                number,
                start.batches(),
                recipe.arrange(gathered.pieces(), draws, quota.orElse(Long.MAX_VALUE) - start.rows()),
                gathered.bytes());
    }

    private Draws draws(int pass) {
        return Draws.of(recipe.shuffle().seed(), "partition " + partition, epoch)
                .named("pass " + pass);
    }

    private static long bytes(List<PackedInts> arrays, int rows) {
        long bytes = PIECE_BYTES + (long) rows * ROW_BYTES;
        for (PackedInts array : arrays) {
            bytes += ARRAY_BYTES + array.byteSize();
        }
        return bytes;
    }
}
