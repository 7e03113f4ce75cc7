package io.melisma.wire;

import io.melisma.input.Multiword;
import io.melisma.input.Word;
import io.melisma.pipeline.Annotation;
import io.melisma.pipeline.Origin;
import io.melisma.pipeline.StampedAnnotation;
import io.melisma.pipeline.StampedBatch;
import io.melisma.records.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;

/** An annotation as an {@code Annotation} record. */
public final class AnnotationCodec {
    private static final Field WORDS = new Field("words", Field.Form.WORDS, 0);

    private AnnotationCodec() {}

    public static Schema schema() {
        return io.melisma.schemas.Annotation.getClassSchema();
    }

    /** The Avro body, after {@code reservedPrefix} zero bytes. */
    public static byte[] encode(StampedAnnotation stamped, int reservedPrefix) {
        return AvroOutput.encode(reservedPrefix, out -> {
            out.writeString(stamped.stamp().pipeline());
            out.writeString(stamped.stamp().fingerprint());
            out.writeString(stamped.stamp().generation());
            out.writeString(stamped.origin().id());
            out.writeOptionalString(stamped.origin().source());
            out.writeLong(stamped.origin().partition());
            out.writeLong(stamped.origin().offset());
            out.writeLong(stamped.epoch());
            out.writeLong(stamped.annotation().index());
            out.writeString(stamped.annotation().text());
            List<Word> words = stamped.annotation().words();
            out.writePresence(words != null);
            if (words != null) {
                WordRecords.write(words, out);
            }
            out.writeOptionalString(Multiword.format(stamped.annotation().multiwords()));
        });
    }

    /**
     * Reads the body that starts at {@code offset}, skipping fields that a later release has added.
     *
     * @throws io.melisma.error.Rejection if the bytes are not an annotation
     */
    public static StampedAnnotation decode(Schema writer, byte[] value, int offset) {
        if (writer.getType() != Schema.Type.RECORD) {
            throw AvroCursor.undecodable("its schema is not a record");
        }
        AvroCursor in = new AvroCursor(value, offset);
        Map<String, Object> fields = new HashMap<>();
        List<Word> words = null;
        for (Schema.Field field : writer.getFields()) {
            Schema type = in.resolve(field.schema());
            if (type.getType() == Schema.Type.STRING) {
                fields.put(field.name(), in.readText(type, field.name()));
            } else if (AvroCursor.isInteger(type)) {
                fields.put(field.name(), in.readLong());
            } else if (field.name().equals("words") && type.getType() == Schema.Type.ARRAY) {
                words = WordRecords.read(WORDS, type.getElementType(), in).unchecked();
            } else {
                in.skip(type);
            }
        }
        in.requireEnd();
        return new StampedAnnotation(
                new StampedBatch.Stamp(
                        get(fields, "pipeline", String.class),
                        get(fields, "fingerprint", String.class),
                        get(fields, "generation", String.class)),
                new Origin(
                        get(fields, "id", String.class),
                        fields.get("source") instanceof String source ? source : null,
                        get(fields, "partition", Long.class).intValue(),
                        get(fields, "offset", Long.class)),
                get(fields, "epoch", Long.class).intValue(),
                new Annotation(
                        get(fields, "index", Long.class).intValue(),
                        get(fields, "text", String.class),
                        words,
                        Multiword.parse(
                                fields.get("ranges") instanceof String ranges ? ranges : null,
                                words == null ? 0 : words.size())));
    }

    private static <T> T get(Map<String, Object> fields, String name, Class<T> type) {
        Object value = fields.get(name);
        if (value == null || !type.isInstance(value)) {
            throw AvroCursor.undecodable("it lacks the field '%s' of an annotation".formatted(name));
        }
        return type.cast(value);
    }
}
