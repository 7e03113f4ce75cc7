package io.melisma.kinds.sentences;

import io.melisma.input.Effort;
import io.melisma.input.Multiword;
import io.melisma.input.Word;
import io.melisma.labels.LabelState;
import io.melisma.labels.Layer;
import io.melisma.pipeline.StageContext;
import io.melisma.records.SentenceInput;
import io.melisma.tensor.DType;
import io.melisma.tensor.PackedInts;
import io.melisma.text.Words;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes the arrays of {@link Annotations} for one sentence at a time, and so serves one thread. */
final class Annotator {
    /** Finding a lemma's rule compares each of its characters with each of the form's, so many pairs in a step. */
    private static final int PAIRS_PER_STEP = 40;

    /** The layers, and the heads. */
    private static final int LABEL_ARRAYS = Layer.values().length + 1;

    private final @Nullable LabelState labels;
    private final boolean forms;
    private final List<String> losses = new ArrayList<>();

    Annotator(@Nullable LabelState labels, boolean forms) {
        this.labels = labels;
        this.forms = forms;
    }

    /** The arrays for the words that the row keeps, which are the first of those given, if any were. */
    List<PackedInts> annotate(SentenceInput input, Words kept, Effort effort) {
        List<Word> given = input.words();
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
            written(input, kept.count()).ifPresent(arrays::add);
        }
        return arrays;
    }

    /** The extents of a row whose piece ends with these arrays. */
    int[] extents(int[] sides, List<PackedInts> arrays) {
        if (!forms) {
            return sides;
        }
        int text = (labels == null ? 0 : LABEL_ARRAYS) + 1;
        int[] extents = Arrays.copyOf(sides, sides.length + 2);
        extents[sides.length] = arrays.get(text).length();
        extents[sides.length + 1] =
                arrays.size() > text + 1 ? arrays.get(text + 1).length() : 0;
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

    /** The ranges, a blank line and the text, for a sentence whose given words do not tell them. */
    private static Optional<PackedInts> written(SentenceInput input, int kept) {
        List<Word> given = input.words();
        if (given == null
                || (input.ranges() == null
                        && (input.src().isBlank() || input.src().equals(Word.text(given))))) {
            return Optional.empty();
        }
        String ranges = Multiword.format(Multiword.parse(input.ranges(), given.size()).stream()
                .filter(token -> token.last() <= kept)
                .toList());
        byte[] bytes = (Objects.requireNonNullElse(ranges, "") + "\n\n" + input.src()).getBytes(StandardCharsets.UTF_8);
        return Optional.of(PackedInts.view(DType.UINT8, bytes, 0, bytes.length));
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
