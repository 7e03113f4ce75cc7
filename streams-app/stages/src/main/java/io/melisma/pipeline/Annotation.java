package io.melisma.pipeline;

import io.melisma.input.Multiword;
import io.melisma.input.Word;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One sentence of a model's output, in words that people read.
 *
 * @param index its place in its document
 * @param words null for a translated sentence
 */
public record Annotation(int index, String text, @Nullable List<Word> words, List<Multiword> multiwords) {
    public Annotation(int index, String text, @Nullable List<Word> words) {
        this(index, text, words, List.of());
    }
}
