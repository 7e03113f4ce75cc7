package io.melisma.input;

import io.melisma.random.Hashes;
import io.melisma.tensor.DType;
import io.melisma.tensor.Tensor;
import java.util.OptionalInt;

/**
 * One piece of music as token ids, row by row.
 *
 * @param columns the length of a row, where the record nested its rows and so says it
 */
@SuppressWarnings("ArrayRecordComponent") // Ids stay primitive; nothing changes or compares them.
public record TuneInput(String id, int[] tokens, OptionalInt columns, Tags tags) implements Input {
    /** The id of a tune that was given none. Flat and nested rows give the same. */
    public static String contentId(int[] tokens) {
        Tensor content = Tensor.zeros("tokens", DType.INT32, tokens.length);
        content.put(0, tokens, 0, tokens.length);
        return Hashes.contentId(content.data().array());
    }

    @Override
    public TuneInput withTags(Tags newTags) {
        return new TuneInput(id, tokens, columns, newTags);
    }
}
