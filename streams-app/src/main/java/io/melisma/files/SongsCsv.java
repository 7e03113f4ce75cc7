package io.melisma.files;

import io.melisma.error.Failure;
import io.melisma.input.LyricsInput;
import io.melisma.input.Tags;
import io.melisma.random.Hashes;
import java.io.Reader;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Streams the songs of a CSV file. Every record after the header is either a song or reported as skipped. */
public final class SongsCsv {
    private static final Set<String> PANDAS_MISSING = Set.of(
            "NA",
            "N/A",
            "n/a",
            "<NA>",
            "#NA",
            "#N/A",
            "#N/A N/A",
            "None",
            "NULL",
            "null",
            "NaN",
            "nan",
            "-NaN",
            "-nan",
            "1.#IND",
            "-1.#IND",
            "1.#QNAN",
            "-1.#QNAN");

    public record Options(String column, Optional<String> idColumn, MissingCells missing) {}

    public interface Sink {
        /** The song's source is {@code name:ROW}, where the first record after the header is row 1. */
        void song(LyricsInput song);

        /** The reason is a fixed name: {@code empty_cell} or {@code missing_value}. */
        void skipped(String reason);
    }

    private SongsCsv() {}

    /** Reads to the end, and leaves {@code text} open. A song with no id gets a hash of its text. */
    public static void read(Reader text, String name, Options options, Sink sink) {
        CsvRecords records = new CsvRecords(text, name);
        List<String> header = records.next()
                .orElseThrow(() -> new Failure(
                        "missing_column",
                        "%s:1: the file is empty. It needs a header with the column '%s', or another named by --column."
                                .formatted(name, options.column())));
        int songColumn = column(records, header, options.column(), "--column");
        Optional<Integer> idColumn = options.idColumn().map(id -> column(records, header, id, "--id-column"));
        long row = 0;
        for (Optional<List<String>> next = records.next(); next.isPresent(); next = records.next()) {
            List<String> fields = next.get();
            row++;
            if (fields.size() > header.size()) {
                throw new Failure(
                        "malformed_csv",
                        ("%s: this record has %d fields, but the header has %d. Put quotes around a field that holds a"
                                        + " comma, or remove the extra comma.")
                                .formatted(records.where(), fields.size(), header.size()));
            }
            String song = cell(fields, songColumn);
            if (song.isEmpty()) {
                sink.skipped("empty_cell");
            } else if (options.missing() == MissingCells.PANDAS && PANDAS_MISSING.contains(song)) {
                sink.skipped("missing_value");
            } else {
                String id = idColumn.map(index -> cell(fields, index))
                        .filter(given -> !given.isEmpty())
                        .orElseGet(() -> Hashes.contentId(song));
                sink.song(new LyricsInput(id, song, new Tags(null, name + ":" + row, 0)));
            }
        }
    }

    private static int column(CsvRecords records, List<String> header, String column, String flag) {
        int index = header.indexOf(column);
        if (index < 0) {
            throw new Failure(
                    "missing_column",
                    "%s: there is no column '%s'. The columns are '%s'; name one with %s."
                            .formatted(records.where(), column, String.join("', '", header), flag));
        }
        return index;
    }

    private static String cell(List<String> fields, int index) {
        return index < fields.size() ? fields.get(index) : "";
    }
}
