package io.melisma.input;

import io.melisma.error.Rejection;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A token of a treebank's text that stands for the words from {@code first} to {@code last}, which count from 1. */
public record Multiword(int first, int last, String form) {
    private static final Pattern LINE = Pattern.compile("([0-9]{1,9})-([0-9]{1,9})\\t([^\\t\\r\\n]+)");

    /**
     * Reads the field {@code ranges} of a sentence of so many words.
     *
     * @throws Rejection unless the ranges are in order, apart, and inside the sentence
     */
    public static List<Multiword> parse(@Nullable String ranges, int words) {
        List<Multiword> tokens = new ArrayList<>();
        int taken = 0;
        for (String line :
                (Iterable<String>) Objects.requireNonNullElse(ranges, "").lines()::iterator) {
            Matcher parts = LINE.matcher(line);
            if (!parts.matches()) {
                throw invalid(tokens.size(), "must be a range such as 3-4, a tab and a form");
            }
            Multiword token =
                    new Multiword(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)), parts.group(3));
            if (token.first <= taken || token.last <= token.first || token.last > words) {
                throw invalid(
                        tokens.size(),
                        "is %s, but must cover two words or more, after word %d of the sentence's %d"
                                .formatted(token.range(), taken, words));
            }
            taken = token.last;
            tokens.add(token);
        }
        return tokens;
    }

    /** The field {@code ranges}; null if there is none. */
    public static @Nullable String format(List<Multiword> tokens) {
        return tokens.isEmpty()
                ? null
                : tokens.stream()
                        .map(token -> token.range() + "\t" + token.form)
                        .collect(Collectors.joining("\n"));
    }

    public String range() {
        return first + "-" + last;
    }

    private static Rejection invalid(int index, String problem) {
        return new Rejection(
                Rejection.Reason.INVALID_FIELD, "line %d of field 'ranges' %s.".formatted(index + 1, problem));
    }
}
