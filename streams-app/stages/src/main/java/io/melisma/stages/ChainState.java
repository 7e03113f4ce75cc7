package io.melisma.stages;

import io.melisma.corpus.Corpus;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the stages of one partition share. Times are epoch milliseconds. */
final class ChainState {
    final int partition;
    final Ledger ledger;
    final Observer observer;
    final CurrentRecord record;
    final StageClock clock = new StageClock();
    private final Links links;

    long now;
    long lastRecordTime;
    long nextOffset;

    @Nullable
    Corpus corpus;
    /** Whether a {@link Signal.Work} has left something to do at once. */
    boolean hasWork;

    Runnable onClose = () -> {};
    LongSupplier pooledRows = () -> 0;
    LongSupplier openDocuments = () -> 0;

    /** Keeps a sequence for each of the {@code outputs}. */
    ChainState(StageChain.Surroundings around, List<String> outputs, Limits limits, Predicate<int[]> fits) {
        this.partition = around.partition();
        this.ledger = new Ledger(around.pool(), partition, around.output(), outputs);
        this.observer = around.observer();
        this.record = new CurrentRecord(ledger, observer, limits.recordBytes(), fits);
        this.links = around.links();
        this.now = around.now();
        this.lastRecordTime = now;
    }

    <T> Stage<T> link(StageName name, Stage<T> stage) {
        return links.to(name, clock.around(name, stage));
    }
}
