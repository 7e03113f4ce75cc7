package io.melisma.partition;

import io.melisma.settings.Section;

/**
 * The {@code limits} section.
 *
 * @param outputBytes the most tensor bytes that one record may yield, since commits happen only between records
 * @param openDocuments for each partition
 */
public record Limits(int recordBytes, long outputBytes, int openDocuments) {
    public static Limits read(Section section) {
        section.allow("record_bytes", "output_bytes", "open_documents");
        return new Limits(
                Math.toIntExact(section.bytes("record_bytes", 1, 256_000_000).orElse(4_000_000L)),
                section.bytes("output_bytes", 1, 1_000_000_000_000L).orElse(2_000_000_000L),
                section.integer("open_documents", 1, 1_000_000_000).orElse(1_000_000));
    }
}
