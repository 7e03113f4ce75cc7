package io.melisma.loading;

import io.melisma.client.StatusTopic;
import io.melisma.client.Topics;
import io.melisma.pipeline.Fingerprint;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A note that a corpus equals a load, so that the load need not be sent again. It holds only until the settings change,
 * the pipeline is reset, or anything else is written to its input topic.
 */
public record Receipt(Path file, Path settings, Topics topics, String load) {
    /** How many of the load's records were rejected; empty unless the note holds. */
    public Optional<Long> rejected() throws IOException {
        String note = Files.exists(file) ? Files.readString(file, StandardCharsets.ISO_8859_1) : "";
        String start = state() + " ";
        return note.matches(start + "\\d{1,18}\n")
                ? Optional.of(Long.parseLong(note.substring(start.length()).strip()))
                : Optional.empty();
    }

    public void write(long rejected) throws IOException {
        Files.writeString(file, state() + " " + rejected + "\n");
    }

    private String state() throws IOException {
        return new Fingerprint()
                .add("load", load)
                .add("settings", Files.readString(settings, StandardCharsets.ISO_8859_1))
                .add("generation", StatusTopic.read(topics).generation())
                // No end ever goes back, so the sum changes if any does.
                .add("input", LoadWait.inputEnd(topics))
                .finish();
    }
}
