package io.melisma.streams;

import org.jspecify.annotations.Nullable;

/** A record's key, for a sink whose topic and partition are chosen record by record. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Address(String topic, int partition, byte @Nullable [] key) {}
