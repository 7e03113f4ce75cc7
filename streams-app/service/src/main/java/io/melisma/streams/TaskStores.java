package io.melisma.streams;

import io.melisma.batch.Store;
import io.melisma.batch.WriteBehind;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.errors.TaskMigratedException;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.state.KeyValueStore;

/** One task's stores. Writes wait in memory, and reach the stores and their changelogs as the transaction commits. */
final class TaskStores {
    private static final long DOCUMENT_BYTES = 8_000_000;

    private final ProcessingContext context;
    private final List<WriteBehind> opened = new ArrayList<>();
    private final TransactionGuard guard;
    private final BeforeCommit beforeCommit;

    TaskStores(ProcessingContext context, TransactionGuard guard, Runnable onCommit) {
        this.context = context;
        this.guard = guard;
        int partition = context.taskId().partition();
        this.beforeCommit = new BeforeCommit(
                context,
                () -> {
                    // Caches are also emptied for a transaction that is about to be aborted.
                    if (guard.isWhole()) {
                        guard.step(partition, () -> opened.forEach(WriteBehind::drain));
                    }
                    onCommit.run();
                },
                // After a commit that failed, Streams still checkpoints the tasks that had no offsets in it.
                () -> guard.step(partition, () -> {}));
    }

    /** Writes that are still held are lost, so what was sent along with them must never be committed. */
    void close() {
        if (beforeCommit.close()) {
            guard.breakWith(new TaskMigratedException("A task was closed before its work was committed"));
        }
    }

    /** The pool, the ledger and the cursor defer their own writes, so this holds only what they read at first. */
    Store openPool() {
        return open(PipelineTopology.POOL, Long.MAX_VALUE);
    }

    Store openCorpus() {
        return open(PipelineTopology.CORPUS, DOCUMENT_BYTES);
    }

    Store openDocuments() {
        return open(PipelineTopology.DOCUMENTS, DOCUMENT_BYTES);
    }

    private Store open(String name, long maxBytes) {
        KeyValueStore<Bytes, byte[]> store = context.getStateStore(name);
        WriteBehind held = new WriteBehind(new StreamsStore(store), maxBytes, beforeCommit::request);
        opened.add(held);
        return held;
    }
}
