package io.melisma.client;

import io.melisma.deployment.Topic;
import io.melisma.error.Rejection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;

/**
 * Sends each rejected record back to the input, once. A copy is marked with the generation that rejected it:
 * another pipeline on that input, or this one after a reset, reads the original and must not read the copy too.
 */
public final class RejectedRecords {
    static final String SUFFIX = ".replay";

    private static final String HEADER = "melisma.replay";

    private RejectedRecords() {}

    /** The generation that a record is meant for, if it is such a copy. */
    public static Optional<String> generation(Headers headers) {
        return ControlRecord.text(headers, HEADER);
    }

    /** Returns how many were sent. {@code lost} hears of those whose bytes are on neither topic. */
    @SuppressWarnings("FutureReturnValueIgnored") // A failed send fails the commit.
    public static long run(Topics topics, Consumer<ErrorRecord> lost) {
        byte[] generation = ControlRecord.bytes(StatusTopic.read(topics).generation());
        AtomicLong sent = new AtomicLong();
        InputDecoder decoder =
                new InputDecoder(topics.pipeline(), topics.cluster().framing());
        try (CheckpointedProducer checkpoints = new CheckpointedProducer(
                        topics.cluster(), topics.pipeline().group() + SUFFIX, topics.messageBytes(Topic.INPUT));
                TopicReader errors = new TopicReader(topics, Topic.ERRORS)) {
            Map<TopicPartition, Long> from =
                    new HashMap<>(topics.cluster().startOffsets(topics.partitions(Topic.ERRORS)));
            from.replaceAll((partition, first) -> Math.max(first, checkpoints.start(partition)));
            errors.skipTo(from);
            errors.readToEnd(record -> {
                ErrorRecord error = ErrorRecord.read(record.headers());
                Optional<ConsumerRecord<byte[], byte[]>> original =
                        error.omitted() ? find(topics, error) : Optional.of(record);
                checkpoints.advance(
                        new TopicPartition(record.topic(), record.partition()),
                        record.offset() + 1,
                        () -> original.ifPresentOrElse(
                                found -> {
                                    Headers headers = ErrorRecord.originalHeaders(found.headers())
                                            .remove(HEADER)
                                            .add(HEADER, generation);
                                    checkpoints
                                            .producer()
                                            .send(new ProducerRecord<>(
                                                    topics.name(Topic.INPUT),
                                                    partition(topics, decoder, found)
                                                            .orElse(error.partition()),
                                                    found.key(),
                                                    found.value(),
                                                    headers));
                                    sent.incrementAndGet();
                                },
                                () -> lost.accept(error)));
                return true;
            });
            checkpoints.commit();
        }
        return sent.get();
    }

    /** Where a corpus keeps the record's id, which may not be where the record came. */
    private static Optional<Integer> partition(
            Topics topics, InputDecoder decoder, ConsumerRecord<byte[], byte[]> record) {
        if (!topics.pipeline().hasCorpus()) {
            return Optional.empty();
        }
        try {
            String id = InputDecoder.removedId(record.key(), record.value())
                    .orElseGet(() -> decoder.decode(
                                    record.key(), record.value(), ErrorRecord.originalHeaders(record.headers()))
                            .id());
            return Optional.of(InputSender.partitionOf(id, topics.partitionCount(Topic.INPUT)));
        } catch (Rejection unreadable) {
            return Optional.empty();
        }
    }

    private static Optional<ConsumerRecord<byte[], byte[]>> find(Topics topics, ErrorRecord error) {
        try (TopicReader input = new TopicReader(topics, Topic.INPUT)) {
            return input.at(error.partition(), error.offset());
        }
    }
}
