package io.melisma.status;

import io.melisma.records.Split;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * One partition's corpus at one moment.
 *
 * @param version how many changes it had seen in its generation
 * @param digest the same for the same content, however that was loaded
 * @param sizes by split
 */
public record Snapshot(String generation, long version, String digest, Map<String, Size> sizes) {
    public record Size(long examples, long tokens) {
        public static final Size NONE = new Size(0, 0);

        public Size plus(Size other) {
            return new Size(examples + other.examples, tokens + other.tokens);
        }

        /** Partitions take turns in proportion to this. */
        public long weight() {
            return examples + tokens;
        }
    }

    public Snapshot {
        Objects.requireNonNull(digest, "a snapshot needs its digest");
        sizes = new TreeMap<>(Map.copyOf(sizes));
    }

    public Size size(Split split) {
        return sizes.getOrDefault(split.label(), Size.NONE);
    }
}
