package io.melisma.wire;

import io.melisma.error.Rejection;
import io.melisma.input.InputType;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A field of an input record. The readers of every format are driven by this table. */
enum Field {
    ID(Form.NAME),
    DOCUMENT(Form.NAME),
    INDEX(Form.INTEGER),
    TEXT(Form.TEXT),
    SRC(Form.TEXT),
    TGT(Form.TEXT),
    LAST(Form.FLAG),
    WORDS(Form.WORDS),
    TOKENS(Form.TOKENS),
    COLUMNS(Form.INTEGER),
    MIDI(Form.BYTES),
    IDS_ENCODED(Form.FLAG),
    IS_DRUM(Form.FLAG),
    SPLIT(Form.TEXT),
    SOURCE(Form.TEXT),
    EPOCH(Form.INTEGER);

    private static final List<Field> OF_LYRICS = List.of(ID, TEXT, SPLIT, SOURCE, EPOCH);
    private static final List<Field> OF_SENTENCE =
            List.of(DOCUMENT, INDEX, SRC, TGT, LAST, WORDS, SPLIT, SOURCE, EPOCH);
    private static final List<Field> OF_TUNE =
            List.of(ID, TOKENS, COLUMNS, MIDI, IDS_ENCODED, IS_DRUM, SPLIT, SOURCE, EPOCH);

    /** The sort of value that a field holds. */
    enum Form {
        TEXT("text"),
        NAME("text or a number"),
        INTEGER("a whole number"),
        FLAG("true or false"),
        WORDS("a list of records that each have a form"),
        BYTES("bytes, which JSON gives as base64 text"),
        TOKENS("a list of 32-bit whole numbers, or a list of such lists");

        private final String description;

        Form(String description) {
            this.description = description;
        }
    }

    private final Form form;
    private final String label = name().toLowerCase(Locale.ROOT);

    Field(Form form) {
        this.form = form;
    }

    static List<Field> of(InputType type) {
        return switch (type) {
            case LYRICS -> OF_LYRICS;
            case SENTENCE -> OF_SENTENCE;
            case TUNE -> OF_TUNE;
        };
    }

    static @Nullable Field find(InputType type, String label) {
        for (Field field : of(type)) {
            if (field.label.equals(label)) {
                return field;
            }
        }
        return null;
    }

    Form form() {
        return form;
    }

    String label() {
        return label;
    }

    Rejection invalid(String problem) {
        return new Rejection(Rejection.Reason.INVALID_FIELD, "field '%s' %s".formatted(label, problem));
    }

    Rejection wrongForm(String found) {
        return invalid("must be %s, but has %s".formatted(form.description, found));
    }
}
