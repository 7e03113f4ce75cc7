package io.melisma.files;

import io.melisma.error.Failure;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Cuts text into comma-separated records as pandas does, holding one at a time. A line of spaces is skipped while the
 * same spaces in quotes are a record; Commons CSV cannot tell the two apart.
 */
final class CsvRecords {
    private static final int END = -1;
    private static final char BYTE_ORDER_MARK = '\uFEFF';

    private final Reader text;
    private final String name;
    private final char[] buffer = new char[8192];
    private final StringBuilder field = new StringBuilder();
    private int at;
    private int limit;
    private long line = 1;
    private long recordLine;

    CsvRecords(Reader text, String name) {
        this.text = text;
        this.name = name;
        if (peek() == BYTE_ORDER_MARK) {
            at++;
        }
    }

    Optional<List<String>> next() {
        while (peek() != END) {
            recordLine = line;
            boolean quoted = peek() == '"';
            List<String> fields = new ArrayList<>();
            do {
                fields.add(readField());
            } while (take() == ',');
            if (quoted || fields.size() > 1 || !fields.get(0).chars().allMatch(c -> c == ' ' || c == '\t')) {
                return Optional.of(fields);
            }
        }
        return Optional.empty();
    }

    /** The file and the line on which the latest record starts. */
    String where() {
        return name + ":" + recordLine;
    }

    private String readField() {
        field.setLength(0);
        if (peek() == '"') {
            readQuoted();
        }
        for (int c = peek(); c != ',' && c != '\n' && c != '\r' && c != END; c = peek()) {
            field.append(buffer[at++]);
        }
        return field.toString();
    }

    private void readQuoted() {
        long opened = line;
        at++;
        for (int c = take(); c != END; c = take()) {
            if (c == '"') {
                if (peek() != '"') {
                    return;
                }
                at++;
            }
            field.append((char) c);
        }
        throw new Failure(
                "malformed_csv",
                "%s:%d: the quote that opens on this line is never closed. Close it, and write a quote inside it as \"\"."
                        .formatted(name, opened));
    }

    private int take() {
        int c = peek();
        if (c != END) {
            at++;
            if (c == '\n' || (c == '\r' && peek() != '\n')) {
                line++;
            }
        }
        return c;
    }

    private int peek() {
        return at < limit || refill() ? buffer[at] : END;
    }

    private boolean refill() {
        try {
            at = 0;
            limit = Math.max(0, text.read(buffer));
            return limit > 0;
        } catch (CharacterCodingException e) {
            // A decoder fails for a whole buffer, so the bad bytes may lie some lines further on.
            throw new Failure(
                    "malformed_csv",
                    ("%s:%d: on this line or soon after it are bytes that are not UTF-8. Convert the file, for example"
                                    + " with `iconv -f WINDOWS-1252 -t UTF-8`.")
                            .formatted(name, line),
                    e);
        } catch (IOException e) {
            throw new Failure("unreadable_file", "%s:%d: cannot read on: %s".formatted(name, line, e.getMessage()), e);
        }
    }
}
