package io.melisma.music;

import io.melisma.tensor.DType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/** The names of an encoding's ids, a table for each column. Within a table, names are distinct. */
public final class MusicVocabulary {
    private final Encoding encoding;
    private final List<List<String>> names;
    private final List<Map<String, Integer>> ids;

    MusicVocabulary(Encoding encoding, List<List<String>> names) {
        this.encoding = encoding;
        this.names = names.stream().map(List::copyOf).toList();
        this.ids = names.stream().map(MusicVocabulary::index).toList();
    }

    private static Map<String, Integer> index(List<String> table) {
        Map<String, Integer> index = new HashMap<>();
        for (String name : table) {
            index.put(name, index.size());
        }
        return index;
    }

    public Encoding encoding() {
        return encoding;
    }

    /** The number of ids in a step. */
    public int width() {
        return names.size();
    }

    /** A column's names, in order of id. */
    public List<String> names(int column) {
        return names.get(column);
    }

    public int[] sizes() {
        return names.stream().mapToInt(List::size).toArray();
    }

    public OptionalInt id(int column, String name) {
        Integer id = ids.get(column).get(name);
        return id == null ? OptionalInt.empty() : OptionalInt.of(id);
    }

    /** The id in the first column of the step that starts a tune; its other columns hold 0. */
    public int startId() {
        return id(0, TokenNames.start(encoding)).orElseThrow();
    }

    /** The id in the first column of the step that ends a tune and pads a window; its other columns hold 0. */
    public int endId() {
        return id(0, TokenNames.end(encoding)).orElseThrow();
    }

    /** The narrowest type that holds the ids of every column. */
    public DType idType() {
        return DType.narrowest(0, names.stream().mapToInt(List::size).max().orElseThrow() - 1);
    }
}
