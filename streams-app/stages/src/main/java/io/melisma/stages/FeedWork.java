package io.melisma.stages;

import io.melisma.attributes.Selection;
import io.melisma.batch.Collated;
import io.melisma.corpus.Census;
import io.melisma.corpus.EpochPlan;
import io.melisma.corpus.Route;
import io.melisma.corpus.Versions;
import io.melisma.error.Failure;
import io.melisma.error.UsageFailure;
import io.melisma.pipeline.Fingerprint;
import io.melisma.records.Split;
import io.melisma.status.CorpusStatus;
import io.melisma.status.FeedAnswer;
import io.melisma.status.FeedRequest;
import io.melisma.status.Snapshot;
import io.melisma.status.StatusJson;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * One partition's wanted batches, and the plans and blocks that they are made from. Plans take turns, so that no job
 * holds up another. All of it is in memory, and can be made again.
 */
final class FeedWork {
    private static final int MAX_PLANS = 64;
    private static final int MAX_WANTED = 1 << 17;
    private static final int BLOCKS_KEPT = 3;
    /** Any number of blocks are kept while together they take no more. */
    private static final long SMALL_BLOCKS_BYTES = 16_000_000;

    private static final long STEP_BYTES = 2_000_000;
    private static final long MOST_STEP_BYTES = 32_000_000;
    /** How long after a plan's latest request it is still worked on, and its blocks are kept. */
    private static final long ACTIVE_MS = 120_000;

    private static final long PACED_MS = 2_000;

    private final Versions versions;
    private final Censuses censuses;
    private final int partition;
    private final Observer observer;
    private final Consumer<FeedBatch> batches;
    private final Consumer<FeedAnswer> answers;
    /** By id; the first has waited longest for its turn. */
    private final Map<String, Run> runs = new LinkedHashMap<>();
    /** The first is the least recently used. */
    private final Map<BlockKey, Kept> blocks = new LinkedHashMap<>(16, 0.75f, true);

    /** By feed, the run that a trainer has last read. */
    private final Map<String, Run> read = new HashMap<>();

    private long moves;

    private record BlockKey(Run run, int number) {}

    private static final class Kept {
        final EpochPlan.Made block;
        int served;

        Kept(EpochPlan.Made block) {
            this.block = block;
        }
    }

    private record Wanted(long number, int outputPartition) {}

    private static final class Run {
        final String id;
        final Feed feed;
        final EpochPlan plan;
        final NavigableSet<Wanted> wanted =
                new TreeSet<>(Comparator.comparingLong(Wanted::number).thenComparingInt(Wanted::outputPartition));
        /** By part of a mix, the rows that were made. */
        final Map<String, Long> mixed = new TreeMap<>();

        Snapshot snapshot;
        long asked;
        /** Whether a reader waits for the epoch's length. */
        boolean counted;
        /** Until then it is planned only a little beyond what was served, which spares making each block twice. */
        long pacedUntil;

        int blocksServed;
        long batchesServed;
        int shards;
        long batchesOfLastBlock;

        Run(String id, Feed feed, EpochPlan plan, Snapshot snapshot) {
            this.id = id;
            this.feed = feed;
            this.plan = plan;
            this.snapshot = snapshot;
        }

        boolean canServe() {
            return !wanted.isEmpty() && wanted.first().number() < plan.batches();
        }

        /**
         * A reader asks only for whole steps of its job, and only for batches that it has heard of. A large block is
         * planned late: all partitions reach the end of a block together, and the heap would grow to hold two of each.
         */
        boolean needsNextBlock() {
            return !plan.isComplete()
                    && (isNear(plan.blocks() + 1)
                            || plan.batches() < batchesServed + Math.max(2L * shards, batchesOfLastBlock / 32));
        }

        boolean isNear(int block) {
            return (block - blocksServed) * feed.shuffle().bytes() <= SMALL_BLOCKS_BYTES / 2;
        }

        boolean canPlan(long now) {
            return now - asked <= ACTIVE_MS
                    && (needsNextBlock() || (!plan.isComplete() && (counted || now >= pacedUntil)));
        }
    }

    FeedWork(
            Versions versions,
            Censuses censuses,
            int partition,
            Observer observer,
            Consumer<FeedBatch> batches,
            Consumer<FeedAnswer> answers) {
        this.versions = versions;
        this.censuses = censuses;
        this.partition = partition;
        this.observer = observer;
        this.batches = batches;
        this.answers = answers;
    }

    /** Starts to plan an epoch, or tells how far that has come. Empty while it lacks what the other partitions hold. */
    Optional<FeedAnswer.Plan> plan(Feed feed, FeedRequest request, Snapshot snapshot, long now) {
        return run(feed, request, snapshot, now).map(run -> run.plan.describe(run.id));
    }

    void want(Feed feed, FeedRequest request, Snapshot snapshot, long now) {
        Optional<Run> known = run(feed, request, snapshot, now);
        if (known.isEmpty() && request.censuses() != null) {
            return; // Its census is being taken again, and the reader will repeat this.
        }
        Run run = known.orElseThrow(
                () -> new UsageFailure("A feed with epoch_rows, where or mix must be told what all partitions hold."));
        int partitions = feed.terms(request.wantedSplit()).partitions();
        request.batches().stream()
                .limit(Math.max(0, MAX_WANTED - run.wanted.size()))
                .forEach(pair -> run.wanted.add(new Wanted(pair.get(0), (int) (pair.get(1) % partitions))));
    }

    /** Takes feeds by name. */
    void forget(Predicate<String> which) {
        runs.values().removeIf(run -> which.test(run.feed.name()));
        blocks.keySet().removeIf(key -> which.test(key.run().feed.name()));
        read.keySet().removeIf(which);
        censuses.forget(which);
    }

    /** For each feed with a mix, what it has made of the epoch that is being read. */
    Map<String, CorpusStatus.Mixed> mixed() {
        return read.values().stream()
                .filter(run -> !run.mixed.isEmpty())
                .collect(Collectors.toMap(
                        run -> run.feed.name(),
                        run -> new CorpusStatus.Mixed(run.plan.epoch(), new TreeMap<>(run.mixed))));
    }

    /** Makes a few batches or plans one block, and returns whether it found anything to do. */
    boolean step(long now) {
        blocks.keySet().removeIf(key -> now - key.run().asked > ACTIVE_MS || moves != versions.moves());
        moves = versions.moves();
        Run run = runs.values().stream()
                .filter(each -> each.canServe() || each.canPlan(now))
                .findFirst()
                .orElse(null);
        if (run == null) {
            return false;
        }
        runs.put(run.id, runs.remove(run.id));
        try {
            long version = versions.require(run.snapshot).version();
            if (run.canServe() && !run.needsNextBlock()) {
                serve(run, version);
                run.pacedUntil = now + PACED_MS;
            } else {
                extend(run, version);
            }
        } catch (Failure gone) {
            if (!gone.kind().equals(FeedAnswer.Problem.CORPUS_CHANGED)) {
                throw gone;
            }
            // Its reader hears of this when it asks again.
            drop(run);
        }
        return true;
    }

    private Optional<Run> run(Feed feed, FeedRequest request, Snapshot snapshot, long now) {
        Split split = request.wantedSplit();
        int epoch = split == Split.TRAIN ? request.epoch() : 0;
        Optional<Long> rows = Feed.epochRows(feed.pipeline()).filter(any -> split == Split.TRAIN);
        Selection selection = Feed.selection(feed.pipeline()).of(split);
        if (request.mix() != null && split == Split.TRAIN) {
            selection = selection.weighted(request.mix());
        }
        List<OptionalLong> quotas = quotas(selection, rows, request);
        if (quotas.isEmpty()) {
            return Optional.empty();
        }
        Fingerprint fingerprint =
                new Fingerprint().add(feed.name(), feed.terms(split).recipe()).add(split.label(), epoch);
        quotas.forEach(quota -> fingerprint.add(snapshot.digest(), quota.orElse(-1)));
        String id = fingerprint.add("partition", partition).finish();
        Run run = runs.get(id);
        if (run == null) {
            Census census = selection.isAll() ? null : censuses.of(feed, split, snapshot);
            if (census != null && !census.isComplete()) {
                return Optional.empty();
            }
            Route route =
                    census == null ? Route.whole(snapshot.size(split), feed, quotas.get(0)) : census.route(quotas);
            run = new Run(id, feed, new EpochPlan(versions, feed, route, split, epoch, partition), snapshot);
            runs.put(id, run);
        }
        run.snapshot = snapshot;
        run.asked = now;
        if (split == Split.TRAIN && !request.early() && request.shards() > 0) {
            read.put(feed.name(), run);
        }
        run.shards = Math.max(run.shards, request.shards());
        run.counted |= request.shards() == 0;
        run.pacedUntil = request.early() ? now + PACED_MS : run.pacedUntil;
        if (runs.size() > MAX_PLANS) {
            drop(Collections.min(runs.values(), Comparator.comparingLong(each -> each.asked)));
        }
        return Optional.of(run);
    }

    /** This partition's rows of each part. There are none while the request lacks what the others hold. */
    private List<OptionalLong> quotas(Selection selection, Optional<Long> rows, FeedRequest request) {
        List<Long> weights = Objects.requireNonNullElse(request.weights(), List.of());
        if (selection.isAll()) {
            return rows.isPresent() && weights.size() <= partition
                    ? List.of()
                    : List.of(rows.stream()
                            .mapToLong(all -> Route.share(all, weights, partition))
                            .findFirst());
        }
        if (request.censuses() != null) {
            return Route.quotas(selection, request.wantedSplit(), rows, request.censuses(), partition);
        }
        if (!weights.isEmpty()) {
            throw new UsageFailure("This reader is too old for a feed with where or mix. Upgrade it.");
        }
        return List.of();
    }

    private void serve(Run run, long version) {
        long most = STEP_BYTES;
        for (long bytes = 0; bytes < most && run.canServe(); ) {
            Wanted next = Objects.requireNonNull(run.wanted.pollFirst());
            BlockKey key = new BlockKey(run, run.plan.blockOf(next.number()));
            run.batchesServed = Math.max(run.batchesServed, next.number() + 1);
            run.blocksServed = Math.max(run.blocksServed, key.number() + 1);
            Kept kept = blocks.get(key);
            if (kept == null) {
                kept = keep(key, run.plan.make(version, key.number()));
                // With many jobs, the block may be gone by the next turn.
                most = Math.max(most, Math.min(kept.block.bytes(), MOST_STEP_BYTES));
            }
            EpochPlan.Made block = kept.block;
            if (++kept.served == block.batches().count()) {
                makeRoom();
            }
            int number = (int) (next.number() - block.firstBatch());
            Collated batch = block.batches().make(number);
            bytes += batch.batch().tensors().values().stream()
                    .mapToLong(tensor -> tensor.data().capacity())
                    .sum();
            run.plan.rowsByPart(block, number).forEach((part, rows) -> {
                run.mixed.merge(part, (long) rows, Long::sum);
                observer.mixed(run.feed.name(), part, rows);
            });
            batches.accept(new FeedBatch(run.feed, run.id, next.number(), next.outputPartition(), batch));
        }
    }

    /** Only a block that is about to be served is kept from planning. One planned for a count, or in a pause, is made again. */
    private void extend(Run run, long version) {
        long before = run.plan.batches();
        boolean due = run.needsNextBlock();
        run.plan
                .extend(version)
                .filter(block -> due && run.isNear(block.number()))
                .ifPresent(block -> keep(new BlockKey(run, block.number()), block));
        run.batchesOfLastBlock = run.plan.batches() - before;
        answers.accept(new FeedAnswer(
                StatusJson.VERSION,
                null,
                run.feed.name(),
                partition,
                null,
                null,
                null,
                run.plan.describe(run.id),
                null));
    }

    private Kept keep(BlockKey key, EpochPlan.Made block) {
        Kept kept = new Kept(block);
        blocks.put(key, kept);
        makeRoom();
        return kept;
    }

    private void makeRoom() {
        if (isCrowded()) {
            blocks.values().removeIf(kept -> kept.served >= kept.block.batches().count());
        }
        while (blocks.size() > BLOCKS_KEPT && isCrowded()) {
            blocks.remove(blocks.keySet().iterator().next());
        }
    }

    private boolean isCrowded() {
        return blocks.values().stream().mapToLong(kept -> kept.block.bytes()).sum() > SMALL_BLOCKS_BYTES;
    }

    private void drop(Run run) {
        runs.remove(run.id);
        blocks.keySet().removeIf(key -> key.run().equals(run));
    }
}
