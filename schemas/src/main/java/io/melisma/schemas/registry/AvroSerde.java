package io.melisma.schemas.registry;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.melisma.schemas.TensorBatch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificDatumWriter;
import org.apache.avro.specific.SpecificRecord;
import org.apache.avro.util.ClassSecurityValidator;
import org.apache.avro.util.ClassSecurityValidator.ClassSecurityPredicate;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * A thread-safe serde for record values in Confluent's wire format, under the subject {@code <topic>-value}. Bad bytes
 * raise a {@link SerializationException}. A {@link RegistryException} is passed on as it is, so that a caller can tell
 * an outage from a bad record.
 */
public final class AvroSerde<T extends SpecificRecord> implements Serde<T> {
    private static final int CACHED_READERS = 100;

    private final RegistryClient registry;
    private final Schema schema;
    private final DatumWriter<T> writer;
    private final LoadingCache<Schema, DatumReader<T>> readers;

    public AvroSerde(Class<T> type, RegistryClient registry) {
        trustGeneratedClasses();
        SpecificData model = SpecificData.getForClass(type);
        Schema own = model.getSchema(type);
        this.registry = registry;
        this.schema = own;
        this.writer = new SpecificDatumWriter<>(own, model);
        this.readers = Caffeine.newBuilder()
                .maximumSize(CACHED_READERS)
                .build(written -> new SpecificDatumReader<>(written, own, model));
    }

    /** Lets Avro load Melisma's generated classes, besides all that it trusted before. The constructor calls this. */
    public static synchronized void trustGeneratedClasses() {
        ClassSecurityPredicate before = ClassSecurityValidator.getGlobal();
        if (!(before instanceof TrustGenerated)) {
            ClassSecurityValidator.setGlobal(new TrustGenerated(before));
        }
    }

    @Override
    public Serializer<T> serializer() {
        return this::write;
    }

    @Override
    public Deserializer<T> deserializer() {
        return new Deserializer<>() {
            @Override
            public @Nullable T deserialize(String topic, byte @Nullable [] value) {
                return deserialize(topic, new RecordHeaders(), value);
            }

            @Override
            public @Nullable T deserialize(String topic, Headers headers, byte @Nullable [] value) {
                return value == null ? null : read(headers, value);
            }
        };
    }

    private byte @Nullable [] write(String topic, @Nullable T record) {
        if (record == null) {
            return null;
        }
        ByteBuffer prefix = ByteBuffer.allocate(WireFormat.PREFIX_BYTES);
        WireFormat.writePrefix(prefix, registry.idOf(topic + "-value", schema));
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.writeBytes(prefix.array());
        try {
            BinaryEncoder encoder = EncoderFactory.get().binaryEncoder(out, null);
            writer.write(record, encoder);
            encoder.flush();
        } catch (IOException | RuntimeException e) {
            throw new SerializationException(
                    "The record is not a valid " + schema.getName() + ": " + e.getMessage(), e);
        }
        return out.toByteArray();
    }

    private T read(Headers headers, byte[] value) {
        WireFormat.Payload payload = WireFormat.open(headers, value, registry);
        BinaryDecoder decoder =
                DecoderFactory.get().binaryDecoder(value, payload.offset(), value.length - payload.offset(), null);
        try {
            T record = readers.get(payload.writerSchema()).read(null, decoder);
            if (!decoder.isEnd()) {
                throw new IOException("bytes are left over after the record");
            }
            return record;
        } catch (IOException | RuntimeException | StackOverflowError e) {
            // A recursive schema lets a small value nest deeper than any stack.
            throw new SerializationException(
                    "The value, written as " + payload.writerSchema().getFullName() + ", cannot be read as "
                            + schema.getFullName() + ": " + e,
                    e);
        }
    }

    private record TrustGenerated(ClassSecurityPredicate others) implements ClassSecurityPredicate {
        @Override
        public boolean isTrusted(Class<?> type) {
            return type.getPackageName().equals(TensorBatch.class.getPackageName()) || others.isTrusted(type);
        }
    }
}
