package io.melisma.records;

import io.melisma.input.Multiword;
import io.melisma.random.Hashes;
import io.melisma.records.Field.Form;
import io.melisma.tensor.DType;
import io.melisma.tensor.Tensor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A model's output for one row: a translation, or labels for the words of {@code src} or for {@code forms}.
 *
 * @param layers by name, each either int32 ids [rows] or float32 scores [rows, labels]
 * @param labelsDigest if given, that of the label file with which the model was trained
 * @param ranges the multiword tokens among its forms
 */
public record PredictionInput(
        String id,
        int index,
        @Nullable String src,
        @Nullable List<String> forms,
        @Nullable String translation,
        Map<String, Tensor> layers,
        @Nullable String labelsDigest,
        @Nullable String ranges,
        Tags tags)
        implements Input {
    public static final String HEAD = "head";

    private static final FieldTable<PredictionInput> FIELDS = new FieldTable<>();
    private static final Field ID = FIELDS.add("id", Form.NAME, PredictionInput::id);
    private static final Field INDEX = FIELDS.add("index", Form.INTEGER, PredictionInput::index);
    private static final Field SRC = FIELDS.add("src", Form.TEXT, PredictionInput::src);
    private static final Field FORMS = FIELDS.add("forms", Form.FORMS, PredictionInput::forms);
    private static final Field TRANSLATION = FIELDS.add("translation", Form.TEXT, PredictionInput::translation);
    private static final List<Field> LAYERS = Stream.of("lemma", "upos", "xpos", "feats", HEAD, "deprel", "ne")
            .map(name -> FIELDS.add(name, Form.LAYER, prediction -> prediction.layers.get(name)))
            .toList();
    private static final Field LABELS_DIGEST = FIELDS.add("labels_digest", Form.TEXT, PredictionInput::labelsDigest);
    private static final Field RANGES = FIELDS.afterTags().add("ranges", Form.TEXT, PredictionInput::ranges);

    public static final InputType<PredictionInput> TYPE = new InputType<>(
            PredictionInput.class,
            "io.melisma.schemas.Prediction",
            FIELDS,
            List.of(TRANSLATION, SRC, FORMS),
            PredictionInput::build);

    private static PredictionInput build(FieldValues values) {
        Map<String, Tensor> layers = new LinkedHashMap<>();
        for (Field field : LAYERS) {
            Tensor layer = values.get(field);
            if (layer != null) {
                if (field.label().equals(HEAD) && layer.type() == DType.FLOAT32) {
                    throw field.invalid("must be a list of whole numbers, but has scores; choose the tree first");
                }
                layers.put(field.label(), layer);
            }
        }
        String translation = values.get(TRANSLATION);
        String src = values.get(SRC);
        List<String> forms = values.get(FORMS);
        if (translation != null && (!layers.isEmpty() || src != null || forms != null)) {
            throw TRANSLATION.invalid("cannot be given with 'src', 'forms' or labels; send two predictions");
        }
        String id = values.defaultToKey(ID)
                .nameOr(
                        ID,
                        () -> Hashes.contentId(
                                translation != null
                                        ? translation
                                        : src != null ? src : String.join(" ", Objects.requireNonNull(forms))));
        return new PredictionInput(
                id,
                values.integer(INDEX, 0).orElse(0),
                src,
                forms,
                translation,
                layers,
                values.name(LABELS_DIGEST),
                Multiword.format(Multiword.parse(values.get(RANGES), forms == null ? 0 : forms.size())),
                values.tags());
    }

    @Override
    public InputType<PredictionInput> type() {
        return TYPE;
    }

    @Override
    public long size() {
        return (src == null ? 0L : src.length())
                + (translation == null ? 0 : translation.length())
                + (forms == null ? 0 : forms.size());
    }

    @Override
    public PredictionInput withTags(Tags newTags) {
        return new PredictionInput(id, index, src, forms, translation, layers, labelsDigest, ranges, newTags);
    }
}
