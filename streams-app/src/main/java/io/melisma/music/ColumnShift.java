package io.melisma.music;

import io.melisma.music.Encoding.Scheme;
import java.util.Arrays;
import java.util.List;

/**
 * Delays nb's columns from one feature onward by a row, so that a model predicts that feature first. The order of the
 * columns stays. Other schemes have no such shift.
 */
public final class ColumnShift {
    private final List<String> features;
    private final int firstDelayed;

    public ColumnShift(TokenFormat format, String firstFeature) {
        this.features = format instanceof Encoding encoding ? encoding.features() : format.columns();
        this.firstDelayed = format instanceof Encoding encoding && encoding.scheme() == Scheme.NB
                ? encoding.columnOf(firstFeature)
                : 0;
    }

    /** The feature in effect; {@code type} where nothing is shifted. */
    public String firstFeature() {
        return features.get(firstDelayed);
    }

    /** The tune with one more row, or the same array where nothing is shifted. */
    public int[] apply(int[] tokens) {
        if (firstDelayed == 0) {
            return tokens;
        }
        int width = features.size();
        int[] shifted = Arrays.copyOf(tokens, tokens.length + width);
        for (int column = firstDelayed; column < width; column++) {
            shifted[column] = 0;
            for (int at = column; at < tokens.length; at += width) {
                shifted[at + width] = tokens[at];
            }
        }
        return shifted;
    }

    boolean delays(String feature) {
        return firstDelayed > 0 && features.indexOf(feature) >= firstDelayed;
    }
}
