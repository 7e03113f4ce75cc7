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

    /** Each subword may be a word, which costs more to split off than a byte or two pay for. */
    private static final int FEWEST_STEPS_TO_READ_A_SUBWORD = 4;

    /** A short word's search is paid for mostly through its subwords, and these are dropped if it fails. */
    private static final int STEPS_PER_FAILED_WORD = 30;

    private final SubwordTokenizer tokenizer;
    private final Lead lead;
    private final String text;
    private final Effort effort;

    private TextEncoder(SubwordTokenizer tokenizer, Lead lead, String text, Effort effort) {
        this.lead = lead;
        this.tokenizer = tokenizer;
        this.text = text;
        this.effort = effort;
    }

    public static int[] encode(SubwordTokenizer tokenizer, String text, Effort effort) {
        return encode(tokenizer, Lead.NONE, text, effort);
    }

    /** The ids that the text has behind {@code lead}, without the lead's own. */
    public static int[] encode(SubwordTokenizer tokenizer, Lead lead, String own, Effort effort) {
        String text = own.isEmpty() ? own : lead.after().gap + own;
        long bytes = text.length() <= TokenizerLoad.SLICE ? 0 : TokenizerLoad.bytes(text, 0, text.length());
        if (TokenizerLoad.isLong(bytes, text.length())) {
            return new TextEncoder(tokenizer, lead, text, effort).inParts();
        }
        effort.spend(tokenizer.wordSearch().steps(text, 0, text.length()), TASK);
        return lead.after().encode(tokenizer, text);
    }

    private int[] inParts() {
        IntStream.Builder ids = IntStream.builder();
        int end = nextDivision(TokenizerLoad.SLICE);
        Part part = new Part(0, 0, encode(0, end));
        while (end < text.length()) {
            Part context = context(part, end);
            int next = nextDivision(end + TokenizerLoad.SLICE);
            int[] following = encode(context.start, next);
            if (leads(context.ids, following)) {
                part.own().forEach(ids);
                part = new Part(context.start, context.ids.length, following);
            } else {
                // Subwords reach across this division. Doubling keeps the work linear if they do so everywhere.
                next = nextDivision(end + (end - part.start));
                part = new Part(part.start, part.borrowed, encode(part.start, next));
            }
            end = next;
        }
        part.own().forEach(ids);
        return ids.build().toArray();
    }

    /** Enough of a part's end to give the same last id. A start inside a word can shift all of that word's subwords. */
    private Part context(Part part, int end) {
        for (int chars = CONTEXT; chars < end - part.start; chars *= 2) {
            int start = TokenizerLoad.characterStart(text, end - chars);
            int[] ids = encode(start, end);
            if (ids.length > 0 && part.ids.length > 0 && ids[ids.length - 1] == part.ids[part.ids.length - 1]) {
                return new Part(start, 0, ids);
            }
        }
        return part;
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
        long search = tokenizer.wordSearch().steps(text, from, to);
        long reading = Math.max(bytes, search);
        effort.spend(reading, TASK);
        if (TokenizerLoad.isLong(bytes, part.length())) {
            TokenizerLoad.admits(tokenizer, part, Long.MAX_VALUE, effort);
        }
        int[] ids = lead.after().encode(tokenizer, part);
        effort.spend((long) ids.length * TokenizerLoad.STEPS_PER_SUBWORD, TASK);
        effort.spend(Math.max(0, (long) ids.length * FEWEST_STEPS_TO_READ_A_SUBWORD - reading), TASK);
        int unknown = tokenizer.specials().unknown();
        long failed = Arrays.stream(ids).filter(id -> id == unknown).count();
        effort.spend(Math.min(2 * search, failed * STEPS_PER_FAILED_WORD), TASK);
        return ids;
    }

    /** The ids of the text from {@code start}, of which the first {@code borrowed} belong to the parts before. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Part(int start, int borrowed, int[] ids) {
        IntStream own() {
            return Arrays.stream(ids, borrowed, ids.length);
        }
    }
}
