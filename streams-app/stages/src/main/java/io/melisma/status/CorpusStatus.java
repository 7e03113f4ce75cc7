package io.melisma.status;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one partition's corpus holds, and what its feeds are doing.
 *
 * @param datasets by name and then by split
 * @param unfinished ids whose last record has not come
 * @param oldVersions examples that are kept only for open epochs
 */
public record CorpusStatus(
        int version,
        String generation,
        int partition,
        Map<String, Map<String, Snapshot.Size>> datasets,
        long unfinished,
        long oldVersions,
        Map<String, Feed> feeds) {
    public static final String KEY_PREFIX = "corpus/";

    /** The progress is that of the latest training request since this partition was taken over. */
    public record Feed(
            Map<String, String> settings,
            List<Integer> openEpochs,
            @Nullable Progress progress) {}

    /** In batches of the whole epoch: how many were read, and how many more were asked for. */
    public record Progress(int epoch, long position, long lead) {}

    public String key() {
        return KEY_PREFIX + partition;
    }
}
