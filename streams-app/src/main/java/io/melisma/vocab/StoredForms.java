package io.melisma.vocab;

import io.melisma.tensor.DType;
import io.melisma.tensor.PackedInts;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Words as a piece stores them: each in UTF-8 and then a byte that UTF-8 never has, so two arrays can be joined as they are. */
public final class StoredForms {
    static final byte END = (byte) 0xFF;

    private StoredForms() {}

    public static PackedInts pack(List<String> forms) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (String form : forms) {
            bytes.writeBytes(form.getBytes(StandardCharsets.UTF_8));
            bytes.write(END);
        }
        return PackedInts.view(DType.UINT8, bytes.toByteArray(), 0, bytes.size());
    }

    /** At most {@code count} forms, from the one at index {@code from}. */
    public static List<String> unpack(PackedInts stored, int from, int count) {
        ByteBuffer buffer = ByteBuffer.allocate(stored.byteSize());
        stored.writeTo(buffer);
        byte[] bytes = buffer.array();
        List<String> forms = new ArrayList<>();
        int start = 0;
        int index = 0;
        for (int at = 0; at < bytes.length && forms.size() < count; at++) {
            if (bytes[at] == END) {
                if (index++ >= from) {
                    forms.add(new String(bytes, start, at - start, StandardCharsets.UTF_8));
                }
                start = at + 1;
            }
        }
        return forms;
    }
}
