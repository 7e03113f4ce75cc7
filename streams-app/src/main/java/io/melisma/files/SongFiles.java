package io.melisma.files;

import io.melisma.input.LyricsInput;
import io.melisma.input.Tags;
import io.melisma.random.Hashes;
import io.melisma.text.Whitespace;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads songs: a table of many, or a text that is one. */
final class SongFiles {
    private SongFiles() {}

    static void readCsv(InputFile file, Load load) throws IOException {
        ReadOptions options = load.options();
        SongsCsv.Options columns = new SongsCsv.Options(options.songColumn(), options.idColumn(), options.missing());
        try (Reader text = file.text()) {
            SongsCsv.read(text, file.name(), columns, new SongsCsv.Sink() {
                @Override
                public void song(LyricsInput song) {
                    load.record(song);
                }

                @Override
                public void skipped(String reason) {
                    load.skipped(reason);
                }
            });
        }
    }

    /** Lines are joined by LF with none at the end, so that the id does not depend on the editor. */
    static void readSong(InputFile file, Load load) throws IOException {
        try (BufferedReader text = file.text()) {
            String song = text.lines().collect(Collectors.joining("\n"));
            if (Whitespace.strip(song).isEmpty()) {
                load.skipped("empty_file");
            } else {
                load.record(new LyricsInput(Hashes.contentId(song), song, Tags.from(file.name())));
            }
        }
    }

    /** Tells a table from a song where the file's name does not. */
    static Format formatOf(InputFile file, String head, Load load) {
        String column = load.options().songColumn();
        String header = head.strip().lines().findFirst().orElse("");
        Pattern cell = Pattern.compile("(^|,)\"?" + Pattern.quote(column) + "\"?(,|$)");
        if (load.options().namesColumns() || cell.matcher(header).find()) {
            return Format.CSV;
        }
        load.notice("%s is read as one song, since its first line has no column '%s'. If it is CSV, give --column."
                .formatted(file, column));
        return Format.SONG;
    }
}
