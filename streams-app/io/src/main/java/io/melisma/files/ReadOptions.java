package io.melisma.files;

import io.melisma.error.UsageFailure;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Optional;

/**
 * How to read files.
 *
 * @param target the translations, line for line
 * @param documentLines the most lines of text that one document may have
 * @param encoding of text that has no byte order mark
 * @param corpus whether the records go to a corpus, where one replaces another of the same id
 */
public record ReadOptions(
        Optional<String> column,
        Optional<String> idColumn,
        Optional<Path> target,
        int documentLines,
        MissingCells missing,
        Optional<Charset> encoding,
        boolean corpus) {
    public static final ReadOptions DEFAULTS =
            new ReadOptions(Optional.empty(), Optional.empty(), Optional.empty(), 1000, MissingCells.EMPTY);

    public ReadOptions {
        if (documentLines < 1) {
            throw new UsageFailure("--document-lines must be 1 or more, but is %d.".formatted(documentLines));
        }
    }

    public ReadOptions(
            Optional<String> column,
            Optional<String> idColumn,
            Optional<Path> target,
            int documentLines,
            MissingCells missing) {
        this(column, idColumn, target, documentLines, missing, Optional.empty());
    }

    public ReadOptions(
            Optional<String> column,
            Optional<String> idColumn,
            Optional<Path> target,
            int documentLines,
            MissingCells missing,
            Optional<Charset> encoding) {
        this(column, idColumn, target, documentLines, missing, encoding, false);
    }

    public ReadOptions forCorpus() {
        return new ReadOptions(column, idColumn, target, documentLines, missing, encoding, true);
    }

    boolean namesColumns() {
        return column.isPresent() || idColumn.isPresent();
    }

    String songColumn() {
        return column.orElse("Lyrics");
    }
}
