package io.melisma.client;

import io.melisma.config.Topic;
import io.melisma.error.Failure;
import io.melisma.error.Rejection;
import io.melisma.input.Split;
import io.melisma.pipeline.StampedBatch;
import io.melisma.schemas.registry.WireFormat;
import io.melisma.wire.BatchCodec;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.errors.SerializationException;

/** The committed batches of one split. A reader returns false to stop. */
public record Batches(Topics topics, Split split) {
    public void readToEnd(Predicate<StampedBatch> reader) {
        try (TopicReader topic = new TopicReader(topics, Topic.of(split))) {
            topic.readToEnd(record -> reader.test(decode(record)));
        }
    }

    public void follow(Predicate<StampedBatch> reader) {
        try (TopicReader topic = new TopicReader(topics, Topic.of(split))) {
            topic.follow(record -> reader.test(decode(record)));
        }
    }

    private StampedBatch decode(ConsumerRecord<byte[], byte[]> record) {
        try {
            byte[] value = record.value() == null ? new byte[0] : record.value();
            WireFormat.Payload payload =
                    WireFormat.open(record.headers(), value, topics.cluster().registry());
            return BatchCodec.decode(payload.writerSchema(), value, payload.offset());
        } catch (SerializationException | Rejection e) {
            throw new Failure(
                    "bad_batch",
                    "Offset %d of %s, partition %d, is not a batch; does something else write there? %s"
                            .formatted(record.offset(), record.topic(), record.partition(), e.getMessage()),
                    e);
        }
    }
}
