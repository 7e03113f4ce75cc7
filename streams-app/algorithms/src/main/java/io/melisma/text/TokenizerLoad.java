package io.melisma.text;

import io.melisma.input.Effort;
import java.nio.charset.StandardCharsets;
import java.text.Normalizer;

/**
 * What text costs a native tokenizer. A call cannot be stopped, and holds up to 700 bytes for each subword outside the
 * heap, so text that cannot be divided is first tried in slices.
 */
final class TokenizerLoad {
    /** So many chars are safe in one call, whatever they are. */
    static final int SLICE = 8192;

    /** So few chars are not worth pricing. */
    static final int FEW_CHARS = 256;

    static final int STEPS_PER_SUBWORD = 6;

    private static final int SAFE_BYTES = 200_000;

    // For being tried in a slice, and then held in one long call.
    private static final int STEPS_TO_HOLD_A_BYTE = 4;
    private static final int STEPS_TO_HOLD_A_SUBWORD = 36;

    /** Cutting a word in two adds fewer subwords than this. */
    static final int SUBWORDS_OF_A_CUT = 256;

    private TokenizerLoad() {}

    /** The bytes of a stretch of text, with those that normalization may add: U+FDFA has 3, and becomes 33. */
    static long bytes(CharSequence text, int from, int to) {
        long bytes = 0;
        for (int at = from; at < to; at++) {
            bytes += bytes(text.charAt(at));
        }
        return bytes;
    }

    static int bytes(char unit) {
        return unit < 0x80 ? 1 : Widths.OF_CHAR[unit];
    }

    /** Whether text is too long for a call that {@link #admits} has not allowed. */
    static boolean isLong(long bytes, int chars) {
        return bytes > SAFE_BYTES && chars > 2 * SLICE;
    }

    /** Pays for holding all the subwords of a text at once, unless it is sure to have more than {@code most}. */
    static boolean admits(SubwordTokenizer tokenizer, String text, long most, Effort effort) {
        String task = "tokenize %d characters that cannot be divided at whitespace".formatted(text.length());
        long fewest = 0;
        for (int from = 0, to; from < text.length() && fewest <= most; from = to) {
            to = characterStart(text, Math.min(text.length(), from + SLICE));
            effort.spend(tokenizer.wordSearch().steps(text, from, to), "search its long words for subwords");
            int subwords = tokenizer.encode(text.substring(from, to))[0].length;
            effort.spend(
                    bytes(text, from, to) * STEPS_TO_HOLD_A_BYTE + (long) subwords * STEPS_TO_HOLD_A_SUBWORD, task);
            fewest += Math.max(0, subwords - SUBWORDS_OF_A_CUT);
        }
        return fewest <= most;
    }

    static int characterStart(String text, int at) {
        return at > 0 && at < text.length() && Character.isLowSurrogate(text.charAt(at)) ? at - 1 : at;
    }

    /** Made when it is first needed. */
    private static final class Widths {
        static final byte[] OF_CHAR = new byte[Character.MAX_VALUE + 1];

        static {
            for (int unit = 0; unit < OF_CHAR.length; unit++) {
                String normal = Normalizer.normalize(String.valueOf((char) unit), Normalizer.Form.NFKC);
                int own = unit < 0x800 || Character.isSurrogate((char) unit) ? 2 : 3;
                OF_CHAR[unit] = (byte) Math.max(own, normal.getBytes(StandardCharsets.UTF_8).length);
            }
        }

        private Widths() {}
    }
}
