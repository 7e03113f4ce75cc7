package io.melisma.text;

import io.melisma.input.Effort;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Gives the ids that a tokenizer gives a whole text, without holding a long one in the tokenizer all at once. Such a text
 * is divided where a word ends. Each part is encoded behind the end of the one before, which must come out as it did
 * there; so nothing is assumed of how the tokenizer splits, or of what it puts before a text.
 */
public final class TextEncoder {

    private static final int CONTEXT = 256;
    private static final String TASK = "tokenize its text";

    private final SubwordTokenizer tokenizer;
    private final String text;
    private final Effort effort;

    private TextEncoder(SubwordTokenizer tokenizer, String text, Effort effort) {
        this.tokenizer = tokenizer;
        this.text = text;
        this.effort = effort;
    }

    public static int[] encode(SubwordTokenizer tokenizer, String text, Effort effort) {
        long bytes = text.length() <= TokenizerLoad.SLICE ? 0 : TokenizerLoad.bytes(text, 0, text.length());
        return TokenizerLoad.isLong(bytes, text.length())
                ? new TextEncoder(tokenizer, text, effort).inParts()
                : tokenizer.encode(text)[0];
    }

    private int[] inParts() {
        IntStream.Builder ids = IntStream.builder();
        int last = -1;
        for (int from = 0, to; from < text.length(); from = to) {
            to = nextDivision(from + TokenizerLoad.SLICE);
            int[] context = encode(contextStart(from), from);
            int[] part = encode(contextStart(from), to);
            if (from > 0 && !(leads(context, part) && context[context.length - 1] == last)) {
                return encode(0, text.length());
            }
            Arrays.stream(part, from == 0 ? 0 : context.length, part.length).forEach(ids);
            last = part.length == 0 ? -1 : part[part.length - 1];
        }
        return ids.build().toArray();
    }

    /** The first end of a word whose subwords the next chars leave alone, or else the end of the text. */
    private int nextDivision(int earliest) {
        for (int at = earliest; at < text.length(); at++) {
            if (Whitespace.is(text.charAt(at)) && !Whitespace.is(text.charAt(at - 1))) {
                int end = TokenizerLoad.characterStart(text, Math.min(text.length(), at + CONTEXT / 4));
                if (leads(encode(contextStart(at), at), encode(contextStart(at), end))) {
                    return at;
                }
                at += CONTEXT;
            }
        }
        return text.length();
    }

    private int contextStart(int at) {
        return TokenizerLoad.characterStart(text, Math.max(0, at - CONTEXT));
    }

    private static boolean leads(int[] start, int[] ids) {
        return start.length > 0
                && start.length <= ids.length
                && Arrays.equals(start, 0, start.length, ids, 0, start.length);
    }

    private int[] encode(int from, int to) {
        String part = text.substring(from, to);
        long bytes = TokenizerLoad.bytes(text, from, to);
        effort.spend(bytes, TASK);
        if (TokenizerLoad.isLong(bytes, part.length())) {
            TokenizerLoad.admits(tokenizer, part, Long.MAX_VALUE, effort);
        }
        int[] ids = tokenizer.encode(part)[0];
        effort.spend((long) ids.length * TokenizerLoad.STEPS_PER_SUBWORD, TASK);
        return ids;
    }
}
