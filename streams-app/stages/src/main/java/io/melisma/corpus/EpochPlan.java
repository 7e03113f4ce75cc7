package io.melisma.corpus;

import io.melisma.batch.BlockBatches;
import io.melisma.batch.Pooled;
import io.melisma.error.Rejection;
import io.melisma.pipeline.Example;
import io.melisma.pipeline.Piece;
import io.melisma.random.Draws;
import io.melisma.random.Hashes;
import io.melisma.records.RecordName;
import io.melisma.records.Split;
import io.melisma.status.FeedAnswer;
import io.melisma.tensor.PackedInts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One partition's batches of one split and epoch. The buckets of its {@link Route} are visited in the
 * epoch's own order. A block is as many buckets as fill the shuffle memory, and its rows are shuffled together. The plan
 * remembers only where each block starts, so any batch can be made again from the corpus.
 */
public final class EpochPlan {
    // What a block holds on the heap beside its ids.
    static final int PIECE_BYTES = 300;
    static final int ROW_BYTES = 8;
    private static final int ARRAY_BYTES = 32;

    private final Versions versions;
    private final Recipe recipe;
    private final Route route;
    private final Split split;
    private final int epoch;
    private final int partition;
    private final List<Start> blocks = new ArrayList<>();
    private final Map<String, Long> rejected = new TreeMap<>();
    private @Nullable String rejection;
    private Start next;

    /** A block's place: how far each part had come, and the batches before it. */
    private record Start(List<Place> places, long batches) {}

    /**
     * A part's pass over its buckets, how many of them it has visited in that pass, and its rows so far.
     *
     * @param fruitful whether this pass has given a row
     * @param over whether it gives no more
     */
    private record Place(int pass, int bucket, long rows, boolean fruitful, boolean over) {}

    /** {@code bytes} is about what it holds on the heap. */
    public record Made(int number, long firstBatch, BlockBatches batches, long bytes) {}

    public EpochPlan(Versions versions, Recipe recipe, Route route, Split split, int epoch, int partition) {
        this.versions = versions;
        this.recipe = recipe;
        this.route = route;
        this.split = split;
        this.epoch = epoch;
        this.partition = partition;
        this.next = new Start(
                route.parts().stream()
                        .map(part -> new Place(
                                0,
                                0,
                                0,
                                false,
                                part.buckets().isEmpty() || part.quota().orElse(1) == 0))
                        .toList(),
                0);
        if (route.unnamedPart() != null) {
            reject(
                    "not_in_mix",
                    route.unnamed(),
                    () -> "that with %s, which mix.weights does not name. Give it a weight, or 0."
                            .formatted(route.selection().describe(Objects.requireNonNull(route.unnamedPart()))));
        }
    }

    public boolean isComplete() {
        return next.places().stream().allMatch(Place::over);
    }

    public int epoch() {
        return epoch;
    }

    public int blocks() {
        return blocks.size();
    }

    /** How many batches are known so far. */
    public long batches() {
        return next.batches();
    }

    public FeedAnswer.Plan describe(String id) {
        return new FeedAnswer.Plan(id, batches(), isComplete(), new TreeMap<>(rejected), rejection, route.weight());
    }

    /** Finds the next block, which it returns unless that has no rows. */
    public Optional<Made> extend(long version) {
        Start start = next;
        List<Walk> walks = gather(version, start, true);
        Optional<Made> made = Optional.of(walks)
                .filter(all -> all.stream().anyMatch(walk -> !walk.pieces.isEmpty()))
                .map(all -> arrange(blocks.size(), start, all));
        made.ifPresent(any -> blocks.add(start));
        next = new Start(
                walks.stream()
                        .map(walk -> walk.end(made.map(block -> block.batches().rows(walk.number))
                                .orElse(0)))
                        .toList(),
                start.batches() + made.map(block -> block.batches().count()).orElse(0));
        long missing =
                route.parts().stream().mapToLong(part -> part.quota().orElse(0)).sum()
                        - next.places().stream().mapToLong(Place::rows).sum();
        if (isComplete() && missing > 0) {
            reject(
                    "missing_epoch_rows",
                    missing,
                    () -> "every example of partition %d, so the epoch is short of epoch_rows.".formatted(partition));
        }
        return made;
    }

    /** The number of the block that holds a batch which is known. */
    public int blockOf(long batch) {
        int found =
                Collections.binarySearch(blocks, new Start(List.of(), batch), Comparator.comparingLong(Start::batches));
        return found >= 0 ? found : -found - 2;
    }

    /** By name, the rows that each part of a mix has in one of a block's batches. Empty without a mix. */
    public Map<String, Integer> rowsByPart(Made block, int batch) {
        if (route.selection().by().isEmpty()) {
            return Map.of();
        }
        int[] rows = block.batches().rowsByPart(batch);
        return IntStream.range(0, rows.length)
                .boxed()
                .collect(Collectors.toMap(part -> route.parts().get(part).name(), part -> rows[part]));
    }

    public Made make(long version, int block) {
        return arrange(block, blocks.get(block), gather(version, blocks.get(block), false));
    }

    /** The part that is furthest behind takes the next bucket. A part that is alone ends its block with its pass. */
    private List<Walk> gather(long version, Start start, boolean counting) {
        List<Walk> walks = IntStream.range(0, start.places().size())
                .mapToObj(number -> new Walk(number, start.places().get(number)))
                .toList();
        PriorityQueue<Walk> due =
                new PriorityQueue<>(Comparator.comparingDouble(Walk::progress).thenComparingInt(walk -> walk.number));
        walks.stream().filter(walk -> !walk.over).forEach(due::add);
        for (long bytes = 0; bytes < recipe.shuffle().bytes() && !due.isEmpty(); ) {
            Walk walk = due.remove();
            bytes += walk.take(version, counting);
            if (walk.bucket > 0 || (walks.size() > 1 && !walk.over && walk.progress() < 1)) {
                due.add(walk);
            }
        }
        return walks;
    }

    /** What one part gathers for one block. */
    private final class Walk {
        final int number;
        final Route.Part part;
        final long rowsBefore;
        final List<Pooled> pieces = new ArrayList<>();
        final int[] buckets;
        /** By bucket. A small part goes over its buckets many times in one block. */
        final Map<Integer, List<Example>> examples = new HashMap<>();
        /** How many of the pieces are of earlier passes. */
        int whole;

        int pass;
        int bucket;
        boolean fruitful;
        boolean over;
        double rows;
        long bytes;
        int @Nullable [] order;

        Walk(int number, Place from) {
            this.number = number;
            this.part = route.parts().get(number);
            this.buckets = part.buckets().stream().toArray();
            this.rowsBefore = from.rows();
            this.pass = from.pass();
            this.bucket = from.bucket();
            this.fruitful = from.fruitful();
            this.over = from.over();
        }

        double progress() {
            return ((double) rowsBefore + rows) / (double) quota();
        }

        long quota() {
            return part.quota().orElse(Long.MAX_VALUE);
        }

        /** Gathers the next bucket, and returns its bytes. */
        long take(long version, boolean counting) {
            int[] visits = order == null ? order() : order;
            whole = bucket == 0 ? pieces.size() : whole;
            int drawn = pass == 0 ? epoch : Hashes.below(Hashes.combine(epoch, pass), Integer.MAX_VALUE);
            long before = bytes;
            for (Example example : read(version, visits[bucket++])) {
                add(example, drawn, counting && pass == 0);
            }
            order = visits;
            if (bucket == buckets.length) {
                over = part.quota().isEmpty() || !fruitful;
                pass++;
                bucket = 0;
                fruitful = false;
                order = null;
            }
            return bytes - before;
        }

        Place end(int rowsTaken) {
            return new Place(pass, bucket, rowsBefore + rowsTaken, fruitful, over || rowsBefore + rowsTaken >= quota());
        }

        private List<Example> read(long version, int from) {
            Function<Integer, List<Example>> reading =
                    any -> versions.bucket(version, split, from, route.bits(), route.selection()).stream()
                            .filter(found -> found.part().equals(part.name()))
                            .map(Versions.Selected::example)
                            .toList();
            return route.parts().size() > 1 ? examples.computeIfAbsent(from, reading) : reading.apply(from);
        }

        private int[] order() {
            return recipe.shuffle().rows() == 0
                    ? buckets
                    : IntStream.of(draws(pass).named("buckets" + part.name()).permutation(buckets.length, 0))
                            .map(index -> buckets[index])
                            .toArray();
        }

        private void add(Example example, int drawn, boolean counting) {
            List<Piece> own = sample(example, drawn, counting);
            // An example without rows counts too, so that the work for a block has a bound.
            bytes += own.isEmpty() ? bytes(example.arrays(), 0) : 0;
            for (Piece piece : own) {
                pieces.add(recipe.pool(
                        drawn == epoch
                                ? piece
                                : new Piece(piece.origins(), split, epoch, piece.rows(), piece.arrays())));
                bytes += bytes(piece.arrays(), piece.rows());
                rows += route.parts().size() > 1 ? recipe.rows(piece) : 0;
                fruitful = true;
            }
        }
    }

    private List<Piece> sample(Example example, int drawn, boolean counting) {
        try {
            return recipe.sample(example, drawn);
        } catch (Rejection e) {
            if (counting) {
                reject(
                        e.reason().label(),
                        1,
                        () -> String.valueOf(new RecordName(
                                        example.origin().id(), example.origin().source())
                                .on(e)
                                .getMessage()));
            }
            return List.of();
        }
    }

    private void reject(String reason, long count, Supplier<String> message) {
        rejected.merge(reason, count, Long::sum);
        rejection = Objects.requireNonNullElseGet(rejection, message);
    }

    private Made arrange(int number, Start start, List<Walk> walks) {
        Place first = start.places().get(0);
        Draws draws = draws(first.pass()).named("block " + (walks.size() == 1 ? first.bucket() : number));
        List<BlockBatches.Part> parts = walks.stream()
                .map(walk -> new BlockBatches.Part(walk.pieces, walk.whole, walk.quota() - walk.rowsBefore))
                .toList();
        return new Made(
                number,
                start.batches(),
                recipe.arrange(parts, draws),
                walks.stream().mapToLong(walk -> walk.bytes).sum());
    }

    private Draws draws(int pass) {
        return Draws.of(recipe.shuffle().seed(), "partition " + partition, epoch)
                .named("pass " + pass);
    }

    static long bytes(List<PackedInts> arrays, int rows) {
        long bytes = PIECE_BYTES + (long) rows * ROW_BYTES;
        for (PackedInts array : arrays) {
            bytes += ARRAY_BYTES + array.byteSize();
        }
        return bytes;
    }
}
