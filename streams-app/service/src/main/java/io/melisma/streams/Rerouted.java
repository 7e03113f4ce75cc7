package io.melisma.streams;

import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.api.RecordMetadata;

/**
 * The place in the input topic of a record whose id belongs to another partition of a corpus. It travels there through
 * the requests topic, so a producer may use any key or partitioner.
 */
record Rerouted(String topic, int partition, long offset) implements RecordMetadata {
    private static final String HEADER = "melisma.rerouted";
    private static final Pattern PLACE = Pattern.compile("(\\d{1,9})@(\\d{1,18})");

    /** Says that the record that is being decoded belongs to this partition. */
    static final class Elsewhere extends RuntimeException {
        final int partition;

        Elsewhere(int partition) {
            super(null, null, false, false);
            this.partition = partition;
        }
    }

    static Headers marked(Headers headers, RecordMetadata place) {
        return new RecordHeaders(headers.toArray())
                .add(HEADER, (place.partition() + "@" + place.offset()).getBytes(StandardCharsets.UTF_8));
    }

    /** Takes the mark out of the headers. Empty for a record that has none. */
    static Optional<Rerouted> unmark(Headers headers, String inputTopic) {
        Header mark = headers.lastHeader(HEADER);
        Matcher place = PLACE.matcher(
                mark == null || mark.value() == null ? "" : new String(mark.value(), StandardCharsets.UTF_8));
        headers.remove(HEADER);
        return place.matches()
                ? Optional.of(
                        new Rerouted(inputTopic, Integer.parseInt(place.group(1)), Long.parseLong(place.group(2))))
                : Optional.empty();
    }
}
