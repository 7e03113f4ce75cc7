package io.melisma.output;

import io.melisma.pipeline.StampedAnnotation;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a source such as {@code dev.conllu:40#s12} says: a file, a line and perhaps a {@code sent_id}. */
record FilePlace(String file, long line, Optional<String> sentenceId) {
    private static final Pattern SOURCE = Pattern.compile("(.+?):([0-9]{1,18})(?:#(.+))?");

    static Optional<FilePlace> of(StampedAnnotation stamped) {
        return Optional.ofNullable(stamped.origin().source())
                .map(SOURCE::matcher)
                .filter(Matcher::matches)
                .map(parts -> new FilePlace(
                        parts.group(1), Long.parseLong(parts.group(2)), Optional.ofNullable(parts.group(3))));
    }
}
