package io.melisma.kinds.sentences;

import io.melisma.labels.LabelState;
import io.melisma.labels.Layer;
import io.melisma.pipeline.Axis;
import io.melisma.pipeline.Batch;
import io.melisma.pipeline.Fingerprint;
import io.melisma.pipeline.Layout;
import io.melisma.pipeline.Piece;
import io.melisma.pipeline.Rows;
import io.melisma.pipeline.TensorForm;
import io.melisma.pipeline.TensorSpec;
import io.melisma.tensor.DType;
import io.melisma.tensor.PackedInts;
import io.melisma.tensor.Tensor;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Adds the source words' labels and forms to the layout of sentences. They are the last arrays of a piece, one for each
 * tensor here, in order, except that most pieces lack the last, {@code src_written}. Its length in bytes, and that of the forms, take two more slots after those of the sides.
 */
final class Annotations implements Layout {
    static final String HEAD = "head";
    static final String FORMS = "src_forms";
    static final String SPANS = "src_forms_spans";
    private static final String WRITTEN = "src_written";

    private final Layout sentences;
    private final @Nullable LabelState labels;
    private final boolean forms;
    private final Annotator measurer;
    private final int slots;
    private final List<TensorSpec> own = new ArrayList<>();
    private final List<TensorSpec> tensors;
    private final boolean measures;

    Annotations(Layout sentences, Language source, @Nullable LabelState labels, boolean forms, TensorForm form) {
        this.sentences = sentences;
        this.labels = labels;
        this.forms = forms;
        this.measurer = new Annotator(labels, forms);
        this.slots = sentences.widestExtents().length;
        boolean expanded = form == TensorForm.EXPANDED;
        DType wide = expanded ? DType.INT64 : DType.INT32;
        Axis words = new Axis.Varying("W", Side.SOURCE.wordSlot, 0);
        if (labels != null) {
            for (Layer layer : Layer.values()) {
                DType type =
                        DType.narrowest(LabelState.NONE, labels.labels(layer).size() - 1);
                own.add(TensorSpec.of(layer.label(), expanded ? wide : type, words));
            }
            SubwordTable table = source.subwords();
            own.add(TensorSpec.of(HEAD, expanded || table == null ? wide : table.columnType(), words));
        }
        if (forms) {
            own.add(TensorSpec.of(SPANS, wide, words, new Axis.Fixed(2)));
            own.add(TensorSpec.of(FORMS, DType.UINT8, new Axis.Varying("C", slots, 0)));
            own.add(TensorSpec.of(WRITTEN, DType.UINT8, new Axis.Varying("T", slots + 1, 0))
                    .onlyWith(slots + 1));
        }
        List<TensorSpec> all = new ArrayList<>(sentences.tensors());
        this.measures = all.stream().noneMatch(spec -> spec.name().equals(Side.SOURCE.wordsLength));
        if (measures) {
            all.add(TensorSpec.of(Side.SOURCE.wordsLength, wide));
        }
        all.addAll(own);
        this.tensors = List.copyOf(all);
    }

    Annotator newAnnotator() {
        return new Annotator(labels, forms);
    }

    void describe(Fingerprint fingerprint) {
        if (labels != null) {
            fingerprint.add("labels", labels.digest());
        }
        if (forms) {
            fingerprint.add("forms", "true");
        }
    }

    Map<String, Object> manifest() {
        return labels == null ? Map.of() : Map.of("labels", labels.sizes(), "labels_digest", labels.digest());
    }

    /** A line for the forms and for each layer that has a label in this row. */
    List<String> show(Batch batch, int row) {
        int count = batch.tensor(Side.SOURCE.wordsLength).get(row);
        List<String> lines = new ArrayList<>();
        if (forms && count > 0) {
            Tensor text = batch.tensor(FORMS);
            int end = batch.tensor(SPANS).row(row)[2 * count - 1];
            lines.add("src forms:    "
                    + new String(text.data().array(), row * text.size(1), end, StandardCharsets.UTF_8));
        }
        labels(batch, row)
                .forEach((layer, names) -> lines.add("%-14s%s".formatted(layer + ":", String.join(" ", names))));
        return lines;
    }

    /** Each word's form; none if batches have no forms. */
    List<String> forms(Batch batch, int row) {
        List<String> words = new ArrayList<>();
        if (forms) {
            Tensor text = batch.tensor(FORMS);
            int[] spans = batch.tensor(SPANS).row(row);
            for (int at = 0; at < 2 * batch.tensor(Side.SOURCE.wordsLength).get(row); at += 2) {
                words.add(new String(
                        text.data().array(),
                        row * text.size(1) + spans[at],
                        spans[at + 1] - spans[at],
                        StandardCharsets.UTF_8));
            }
        }
        return words;
    }

    /** Each word's label, for each layer that has one in this row. */
    Map<String, List<String>> labels(Batch batch, int row) {
        Map<String, List<String>> layers = new LinkedHashMap<>();
        LabelState state = labels;
        if (state != null) {
            int count = batch.tensor(Side.SOURCE.wordsLength).get(row);
            for (Layer layer : Layer.values()) {
                name(batch.tensor(layer.label()), row, count, state.labels(layer)::get, layers);
            }
            name(batch.tensor(HEAD), row, count, Integer::toString, layers);
        }
        return layers;
    }

    @Override
    public List<TensorSpec> tensors() {
        return tensors;
    }

    @Override
    public int[] extents(Piece piece) {
        return measurer.extents(
                sentences.extents(piece),
                piece.arrays().subList(StoredRow.ARRAYS, piece.arrays().size()));
    }

    @Override
    public int[] widestExtents() {
        int[] extents = Arrays.copyOf(sentences.widestExtents(), forms ? slots + 2 : slots);
        if (forms) {
            extents[slots] = 1;
        }
        return extents;
    }

    @Override
    public int tokens(int[] extents) {
        return sentences.tokens(Arrays.copyOf(extents, slots));
    }

    @Override
    public int position(Piece piece, int row) {
        return sentences.position(piece, row);
    }

    @Override
    public void fill(Rows rows, Map<String, Tensor> batch) {
        sentences.fill(rows, batch);
        for (int i = 0; i < own.size(); i++) {
            Tensor tensor = batch.get(own.get(i).name());
            if (tensor == null) {
                continue;
            }
            boolean isLabel = !tensor.name().startsWith(FORMS) && !tensor.name().equals(WRITTEN);
            int width = tensor.rowLength();
            for (int row = 0; row < rows.count(); row++) {
                Piece piece = rows.piece(row);
                PackedInts values = StoredRow.ARRAYS + i < piece.arrays().size()
                        ? piece.array(StoredRow.ARRAYS + i)
                        : PackedInts.EMPTY;
                tensor.put(row * width, values, 0, values.length());
                if (isLabel) {
                    tensor.fill(row * width + values.length(), width - values.length(), LabelState.NONE);
                }
            }
        }
        Tensor lengths = Objects.requireNonNull(batch.get(Side.SOURCE.wordsLength));
        for (int row = 0; measures && row < rows.count(); row++) {
            lengths.set(row, StoredRow.extent(rows.piece(row).arrays(), Side.SOURCE.wordSlot));
        }
    }

    @Override
    public Defaults defaults() {
        return sentences.defaults();
    }

    private static void name(
            Tensor ids, int row, int count, IntFunction<String> name, Map<String, List<String>> layers) {
        int[] values = Arrays.copyOf(ids.row(row), count);
        if (Arrays.stream(values).anyMatch(id -> id != LabelState.NONE)) {
            List<String> names = Arrays.stream(values)
                    .mapToObj(id -> id == LabelState.NONE ? "?" : name.apply(id))
                    .toList();
            layers.put(ids.name(), names);
        }
    }
}
