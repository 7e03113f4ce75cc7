package io.melisma.vocab;

import io.melisma.settings.Section;
import java.nio.file.Path;

/**
 * A {@code words} section: which word list gives the ids, and how {@code vocab fit} builds it.
 *
 * @param embeddingDim the width that a model should give its embedding table
 * @param maxSize the most words in a fitted list, not counting the special tokens
 */
public record WordSettings(Path file, int embeddingDim, int minFrequency, int maxSize) {
    public static WordSettings read(Section words) {
        String advice = "Write `type: random` for ids from a word list.";
        String type = words.string("type").orElse(null);
        if (type != null && !type.equals("random")) {
            throw words.error("unknown_type", "type", "there is no type '%s'. %s".formatted(type, advice));
        }
        words.allow("type", "vocab_file", "data_dir", "embedding_dim", "min_frequency", "max_size");
        if (type == null) {
            throw words.missing("type", advice);
        }
        Path file = words.path("vocab_file")
                .orElseThrow(() -> words.missing(
                        "vocab_file", "Name a file with one word a line; `melisma vocab fit` can write it."));
        return new WordSettings(
                words.path("data_dir")
                        .map(folder -> folder.resolve(words.string("vocab_file").orElseThrow())
                                .normalize())
                        .orElse(file),
                words.integer("embedding_dim", 1, 1 << 20).orElse(300),
                words.integer("min_frequency", 0, Integer.MAX_VALUE).orElse(1),
                words.integer("max_size", 1, Integer.MAX_VALUE).orElse(Integer.MAX_VALUE));
    }
}
