package io.melisma.status;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * Asks a partition to send all that it has pooled, and to answer on the status topic.
 *
 * @param documents whether open documents are closed first
 * @param epoch the epoch that the sender has now sent whole, if it says so
 * @param mark whether it only separates counts, so that readers must not take it for the end of their data
 * @param edit a change to the corpus, which is complete when the flush is answered
 */
public record FlushRequest(
        String id,
        boolean documents,
        @Nullable Integer epoch,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean mark,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable CorpusEdit edit) {
    public FlushRequest(String id, boolean documents, @Nullable Integer epoch, boolean mark) {
        this(id, documents, epoch, mark, null);
    }

    public FlushRequest(String id, boolean documents, @Nullable Integer epoch) {
        this(id, documents, epoch, false);
    }
}
