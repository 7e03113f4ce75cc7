package io.melisma.stages;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.melisma.batch.DeferredWrite;
import io.melisma.batch.Store;
import io.melisma.batch.StoredFormat;
import io.melisma.error.Failure;
import io.melisma.pipeline.Batch;
import io.melisma.pipeline.Cells;
import io.melisma.pipeline.StampedAnnotation;
import io.melisma.pipeline.StampedBatch;
import io.melisma.status.FlushAnswer;
import io.melisma.status.FlushRequest;
import io.melisma.status.StatusJson;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** One partition's durable counts: its sequences, what it has done since the last flush, and flushes still to answer. */
final class Ledger {
    /** Keeps an answer well under a broker's default message limit. */
    private static final int MAX_COUNTS = 20_000;

    private static final byte[] KEY = {'l'};

    private final DeferredWrite write;
    private final int partition;
    private final Output output;
    private State state;
    private boolean exists;
    private boolean changed;

    record Pending(FlushRequest request, long offset) {}

    /** The stored form. Its collections are changed in place. */
    record State(
            String fingerprint,
            long flushes,
            Map<String, Long> sequences,
            List<FlushAnswer.Sent> sent,
            Map<String, Long> rejected,
            Map<String, Long> dropped,
            Map<String, Long> altered,
            Map<String, Long> notes,
            List<Pending> pending,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Long> corpus) {
        State {
            corpus = corpus == null ? new TreeMap<>() : corpus;
        }

        static State after(String fingerprint, long flushes, Map<String, Long> sequences, List<Pending> pending) {
            return new State(
                    fingerprint,
                    flushes,
                    new TreeMap<>(sequences),
                    new ArrayList<>(),
                    new TreeMap<>(),
                    new TreeMap<>(),
                    new TreeMap<>(),
                    new TreeMap<>(),
                    new ArrayList<>(pending),
                    new TreeMap<>());
        }
    }

    /** Keeps a sequence for each of the {@code outputs}. */
    Ledger(Store store, int partition, Output output, List<String> outputs) {
        this.write = new DeferredWrite(store, this::writeTo);
        this.partition = partition;
        this.output = output;
        StampedBatch.Stamp stamp = output.stamp();
        byte[] stored = store.get(KEY);
        exists = stored != null;
        state = stored == null
                ? State.after(
                        stamp.fingerprint(),
                        0,
                        outputs.stream().collect(Collectors.toMap(name -> name, name -> 0L)),
                        List.of())
                : StoredFormat.readJson(stored, State.class);
        if (!state.fingerprint().equals(stamp.fingerprint())) {
            throw new Failure(
                    "changed_meaning",
                    ("Partition %d of %s holds rows made with fingerprint %s, but these settings give %s. Give every copy"
                                    + " the same settings and vocabulary, or start over with `melisma reset %2$s --yes`.")
                            .formatted(partition, stamp.pipeline(), state.fingerprint(), stamp.fingerprint()));
        }
    }

    /** Gives the batch the next sequence of its split, and counts it. */
    StampedBatch stamp(Batch batch) {
        String split = batch.split().label();
        StampedBatch stamped = new StampedBatch(output.stamp(), partition, count(state.sequences(), split) - 1, batch);
        int partitions = output.partitions(batch.split());
        FlushAnswer.Sent before = takeSent(split, batch.epoch(), partitions);
        int target = StampedBatch.outputPartition(partition, stamped.sequence(), partitions);
        before.batches().set(target, before.batches().get(target) + 1);
        Cells cells = Cells.of(batch);
        state.sent()
                .add(new FlushAnswer.Sent(
                        split,
                        batch.epoch(),
                        before.rows() + batch.rows(),
                        before.batches(),
                        before.cells() + cells.all(),
                        before.realCells() + cells.real(),
                        before.packedRows() + cells.packedRows()));
        if ((long) state.sent().size() * (partitions + 16) > MAX_COUNTS) {
            writeAnswer(new FlushRequest("", false, null), 0);
        }
        return stamped;
    }

    /** Counts annotations as rows that are in no batch, whatever their epochs. */
    void annotated(int count) {
        String name = StampedAnnotation.OUTPUT;
        state.sequences().merge(name, (long) count, Long::sum);
        long rows = takeSent(name, 0, 0).rows() + count;
        state.sent().add(new FlushAnswer.Sent(name, 0, rows, List.of(), 0, 0, 0));
        changed = true;
    }

    private FlushAnswer.Sent takeSent(String split, int epoch, int partitions) {
        for (int i = state.sent().size() - 1; i >= 0; i--) {
            FlushAnswer.Sent sent = state.sent().get(i);
            if (sent.epoch() == epoch && sent.split().equals(split)) {
                return state.sent().remove(i);
            }
        }
        return new FlushAnswer.Sent(split, epoch, 0, new ArrayList<>(Collections.nCopies(partitions, 0L)), 0, 0, 0);
    }

    void rejected(String reason) {
        count(state.rejected(), reason);
    }

    void dropped(String reason) {
        count(state.dropped(), reason);
    }

    void altered(String reason) {
        count(state.altered(), reason);
    }

    void stored(String outcome) {
        count(state.corpus(), outcome);
    }

    void notes(String fate, long count) {
        changed = true;
        state.notes().merge(fate, count, Long::sum);
    }

    /** Oldest first. */
    List<Pending> pending() {
        return state.pending();
    }

    void expect(FlushRequest request, long offset) {
        state.pending().add(new Pending(request, offset));
        changed = true;
    }

    void answerOldest(long openDocuments) {
        writeAnswer(state.pending().remove(0).request(), openDocuments);
    }

    /** An answer with an empty id belongs to no flush: it hands over counts at a mark, or that have grown too many. */
    private void writeAnswer(FlushRequest request, long openDocuments) {
        output.answer(new FlushAnswer(
                StatusJson.VERSION,
                request.mark() ? "" : request.id(),
                request.mark() ? request.id() : null,
                request.epoch(),
                output.stamp().generation(),
                partition,
                state.flushes(),
                state.sequences(),
                state.sent(),
                state.rejected(),
                state.dropped(),
                state.altered(),
                state.notes(),
                openDocuments,
                state.corpus().isEmpty() ? null : state.corpus()));
        state = State.after(state.fingerprint(), state.flushes() + 1, state.sequences(), state.pending());
        changed = true;
    }

    /** Makes sure that the fingerprint is stored along with any piece, even before there is something to count. */
    void claim() {
        changed |= !exists;
    }

    void save() {
        if (changed) {
            exists = true;
            changed = false;
            write.changed();
        }
    }

    private void writeTo(Store store) {
        store.put(KEY, StoredFormat.ofJson(state));
    }

    private long count(Map<String, Long> counts, String name) {
        changed = true;
        return counts.merge(name, 1L, Long::sum);
    }
}
