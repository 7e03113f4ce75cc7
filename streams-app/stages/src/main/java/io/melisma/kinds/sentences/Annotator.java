package io.melisma.kinds.sentences;

import io.melisma.input.Effort;
import io.melisma.input.Word;
import io.melisma.labels.LabelState;
import io.melisma.labels.Layer;
import io.melisma.pipeline.StageContext;
import io.melisma.tensor.DType;
import io.melisma.tensor.PackedInts;
import io.melisma.text.Words;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes the arrays of {@link Annotations} for one sentence at a time, and so serves one thread. */
final class Annotator {
    /** Finding a lemma's rule compares each of its characters with each of the form's, so many pairs in a step. */
    private static final int PAIRS_PER_STEP = 40;

    private final @Nullable LabelState labels;
    private final boolean forms;
    private final List<String> losses = new ArrayList<>();

    Annotator(@Nullable LabelState labels, boolean forms) {
        this.labels = labels;
        this.forms = forms;
    }

    /** The arrays for the words that the row keeps, which are the first of those {@code given}, if any were. */
    List<PackedInts> annotate(@Nullable List<Word> given, Words kept, Effort effort) {
        losses.clear();
        List<PackedInts> arrays = new ArrayList<>();
        if (labels != null) {
            // A short array is padded, so a sentence without labels needs none.
            List<Word> words = given == null ? List.of() : given.subList(0, kept.count());
            if (given == null) {
                losses.add("no_labels");
            }
            long pairs = words.stream()
                    .mapToLong(word -> (long) word.form().length()
                            * Objects.requireNonNullElse(word.lemma(), "").length())
                    .sum();
            effort.spend(pairs / PAIRS_PER_STEP, "find the rules of its lemmas");
            for (Layer layer : Layer.values()) {
                arrays.add(ids(labels, layer, words));
            }
            arrays.add(heads(words));
        }
        if (forms) {
            addForms(kept, arrays);
        }
        return arrays;
    }

    /** The extents of a row whose piece ends with these arrays. */
    int[] extents(int[] sides, List<PackedInts> arrays) {
        return widened(sides, forms, arrays);
    }

    static int[] widened(int[] sides, boolean forms, List<PackedInts> arrays) {
        if (!forms) {
            return sides;
        }
        int[] extents = Arrays.copyOf(sides, sides.length + 1);
        extents[sides.length] = arrays.get(arrays.size() - 1).length();
        return extents;
    }

    boolean hasLabels() {
 return labels != null;
 }

 /** Counts each label that the latest sentence lost. */
    void report(StageContext context) {
        losses.forEach(context::altered);
    }

    private PackedInts ids(LabelState state, Layer layer, List<Word> words) {
        int[] ids = new int[words.size()];
        for (int i = 0; i < ids.length; i++) {
            String label = layer.of(words.get(i));
            ids[i] = label == null ? LabelState.NONE : state.id(layer, label);
            if (label != null && ids[i] == LabelState.NONE) {
                losses.add("unseen_" + layer.label());
            }
        }
        return PackedInts.pack(
                DType.narrowest(LabelState.NONE, state.labels(layer).size() - 1), ids, ids.length);
    }

    private PackedInts heads(List<Word> words) {
        int[] heads = new int[words.size()];
        for (int i = 0; i < heads.length; i++) {
            Integer head = words.get(i).head();
            heads[i] = head == null ? LabelState.NONE : head;
            if (heads[i] > heads.length) {
                heads[i] = LabelState.NONE;
                losses.add("head_past_cut");
            }
        }
        return PackedInts.pack(DType.narrowest(LabelState.NONE, heads.length), heads, heads.length);
    }

    private static void addForms(Words words, List<PackedInts> arrays) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        int[] spans = new int[2 * words.count()];
        for (int word = 0; word < words.count(); word++) {
            if (word > 0 && words.hasGap(word)) {
                text.write(' ');
            }
            spans[2 * word] = text.size();
            text.writeBytes(words.form(word).getBytes(StandardCharsets.UTF_8));
            spans[2 * word + 1] = text.size();
        }
        arrays.add(PackedInts.pack(DType.narrowest(0, text.size()), spans, spans.length));
        arrays.add(PackedInts.view(DType.UINT8, text.toByteArray(), 0, text.size()));
    }
}
