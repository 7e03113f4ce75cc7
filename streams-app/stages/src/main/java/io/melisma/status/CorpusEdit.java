package io.melisma.status;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.melisma.records.Tags;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A change to a corpus that travels with a flush. A removal takes out what matches all that it names.
 *
 * @param source a pattern with * and ?, for a record's source or for the file in it
 * @param sync names a load that makes a dataset equal to its own records
 * @param now whether a removal also ends the open epochs
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record CorpusEdit(
        Action action,
        @Nullable String dataset,
        @Nullable List<String> ids,
        @Nullable String source,
        @Nullable String sync,
        boolean now) {

    private static final int LONGEST_PATTERN = 1024;

    public enum Action {
        @JsonProperty("remove")
        REMOVE,
        @JsonProperty("begin_sync")
        BEGIN_SYNC,
        @JsonProperty("end_sync")
        END_SYNC
    }

    public CorpusEdit {
        if (action == null) {
            throw new IllegalArgumentException("an edit needs its action");
        }
        if (action == Action.REMOVE
                ? dataset == null && ids == null && source == null
                : dataset == null || sync == null) {
            throw new IllegalArgumentException(
                    "a removal needs ids, a source or a dataset, and a sync needs its name and a dataset");
        }
        if (ids != null) {
            ids = List.copyOf(ids);
        }
        if (dataset != null && !Tags.isDataset(dataset)) {
            throw new IllegalArgumentException("a dataset's name has " + Tags.DATASET_RULE);
        }
        if (source != null && source.length() > LONGEST_PATTERN) {
            throw new IllegalArgumentException("a pattern may have %d characters".formatted(LONGEST_PATTERN));
        }
    }

    public static CorpusEdit sync(Action action, String dataset, String name) {
        return new CorpusEdit(action, dataset, null, null, name, false);
    }
}
