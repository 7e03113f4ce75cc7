package io.melisma.input;

import io.melisma.random.Hashes;
import org.jspecify.annotations.Nullable;

/** One sentence, or a sentence and its translation. Without a document it stands alone. */
public record SentenceInput(
        @Nullable String document,
        int index,
        String src,
        @Nullable String tgt,
        boolean last,
        Tags tags) implements Input {
    @Override
    public String id() {
        return document != null ? document : Hashes.contentId(tgt == null ? src : src + '\0' + tgt);
    }

    @Override
    public SentenceInput withTags(Tags newTags) {
        return new SentenceInput(document, index, src, tgt, last, newTags);
    }
}
