package io.melisma.streams;

import org.apache.kafka.streams.processor.RecordContext;
import org.apache.kafka.streams.processor.TopicNameExtractor;

/** A record's key, for a sink whose topic and partition are chosen record by record. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Address(String topic, int partition, byte[] key) {
    /** Unlike a lambda, it has the same name in every description of a topology. */
    record Topics() implements TopicNameExtractor<Address, byte[]> {
        @Override
        public String extract(Address address, byte[] value, RecordContext context) {
            return address.topic();
        }

        @Override
        public String toString() {
            return "by address";
        }
    }
}
