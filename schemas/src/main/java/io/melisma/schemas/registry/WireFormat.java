package io.melisma.schemas.registry;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Confluent's framing. A schema is named by byte 0 and a big-endian id, or by byte 1 and a GUID. That name stands in
 * the header {@code __value_schema_id} or, where there is none, in front of the Avro body.
 */
public final class WireFormat {
    public static final int PREFIX_BYTES = 5;

    private static final String HEADER = "__value_schema_id";
    private static final byte BY_ID = 0;
    private static final byte BY_GUID = 1;
    private static final int GUID_PREFIX_BYTES = 17;

    /** The schema that a value was written with, and where its Avro body starts. */
    public record Payload(Schema writerSchema, int offset) {}

    private WireFormat() {}

    /** Writes at the buffer's position, big-endian whatever the buffer's order. */
    public static void writePrefix(ByteBuffer target, int schemaId) {
        target.put(BY_ID).putInt(target.order() == ByteOrder.BIG_ENDIAN ? schemaId : Integer.reverseBytes(schemaId));
    }

    /** Whether the record claims to be in this format, by its header or its first bytes. Text and JSON never do. */
    public static boolean isFramed(Headers headers, byte[] value) {
        return header(headers) != null || prefixBytes(value) > 0;
    }

    /**
     * Finds the writer's schema.
     *
     * @throws SerializationException if the bytes are not in this format
     * @throws RegistryException if the schema cannot be had; its kind says whether the record is to blame
     */
    public static Payload open(Headers headers, byte[] value, RegistryClient registry) {
        byte[] header = header(headers);
        if (header != null) {
            if (header.length == 0 || prefixBytes(header) != header.length) {
                throw notFramed("The header " + HEADER, header);
            }
            return new Payload(schema(header, registry), 0);
        }
        int offset = prefixBytes(value);
        if (offset == 0) {
            throw notFramed("The value", value);
        }
        return new Payload(schema(value, registry), offset);
    }

    private static byte @Nullable [] header(Headers headers) {
        Header header = headers.lastHeader(HEADER);
        return header == null ? null : header.value();
    }

    private static int prefixBytes(byte[] bytes) {
        if (bytes.length >= PREFIX_BYTES && bytes[0] == BY_ID) {
            return PREFIX_BYTES;
        }
        return bytes.length >= GUID_PREFIX_BYTES && bytes[0] == BY_GUID ? GUID_PREFIX_BYTES : 0;
    }

    private static Schema schema(byte[] prefix, RegistryClient registry) {
        ByteBuffer bytes = ByteBuffer.wrap(prefix);
        return bytes.get() == BY_ID
                ? registry.schemaById(bytes.getInt())
                : registry.schemaByGuid(new UUID(bytes.getLong(), bytes.getLong()));
    }

    private static SerializationException notFramed(String what, byte[] bytes) {
        String start = HexFormat.ofDelimiter(" ").formatHex(bytes, 0, Math.min(bytes.length, PREFIX_BYTES));
        return new SerializationException(what + " (" + bytes.length + " bytes, starting [" + start
                + "]) is not in Confluent's wire format, which is byte 0 and a 4-byte schema id, or byte 1 and a"
                + " 16-byte GUID. Write it with a schema registry's Avro serializer.");
    }
}
