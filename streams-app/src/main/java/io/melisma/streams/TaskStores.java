package io.melisma.streams;

import io.melisma.batch.Store;
import io.melisma.batch.WriteBehind;
import io.melisma.partition.Partition;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.state.KeyValueStore;

/** One task's stores. Writes wait in memory, and reach the stores and their changelogs as the transaction commits. */
final class TaskStores {
    private static final long DOCUMENT_BYTES = 8_000_000;

    private final ProcessingContext context;
    private final List<WriteBehind> opened = new ArrayList<>();
    private final List<StateStore> stores = new ArrayList<>();
    private final BeforeCommit beforeCommit;

    TaskStores(ProcessingContext context, Runnable onCommit) {
        this.context = context;
        this.beforeCommit = new BeforeCommit(context, () -> {
            // Caches are also emptied as an aborted task is closed, store by store.
            if (stores.stream().allMatch(StateStore::isOpen)) {
                opened.forEach(WriteBehind::drain);
            }
            onCommit.run();
        });
    }

    Partition.Stores open() {
        // The pool, the ledger and the cursor defer their own writes, so that store holds only what they read at first.
        return new Partition.Stores(
                open(PipelineTopology.POOL, Long.MAX_VALUE), () -> open(PipelineTopology.DOCUMENTS, DOCUMENT_BYTES));
    }

    private Store open(String name, long maxBytes) {
        KeyValueStore<Bytes, byte[]> store = context.getStateStore(name);
        WriteBehind held = new WriteBehind(new StreamsStore(store), maxBytes, beforeCommit::request);
        stores.add(store);
        opened.add(held);
        return held;
    }
}
