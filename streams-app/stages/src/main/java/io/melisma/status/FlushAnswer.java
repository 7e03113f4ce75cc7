package io.melisma.status;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One input partition's word that all its records before a flush are in committed batches, apart from open documents.
 *
 * @param mark the id of the mark that this answers; {@code id} is then empty, so that readers pass over it
 * @param number how many flushes this partition had answered before
 * @param sequences by split, how many batches this partition has ever sent
 * @param sent what it sent since its previous answer; the four maps of counts, by reason, cover the same time
 * @param corpus how many ids were added, replaced, removed or unchanged in that time; null without a corpus
 */
public record FlushAnswer(
        int version,
        String id,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String mark,
        @Nullable Integer epoch,
        String generation,
        int partition,
        long number,
        Map<String, Long> sequences,
        List<Sent> sent,
        Map<String, Long> rejected,
        Map<String, Long> dropped,
        Map<String, Long> altered,
        Map<String, Long> notes,
        long openDocuments,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Map<String, Long> corpus) {
    public static final String KEY_PREFIX = "flush/";

    /**
     * The output of one split and epoch.
     *
     * @param batches how many went to each output partition
     * @param cells the steps of all padded tensors, of which {@code realCells} are not padding
     * @param packedRows the rows that hold several records
     */
    public record Sent(
            String split, int epoch, long rows, List<Long> batches, long cells, long realCells, long packedRows) {}

    /** Unique, so that compaction keeps every answer even if a client repeats an id. */
    public String key() {
        return KEY_PREFIX + partition + "/" + number;
    }
}
