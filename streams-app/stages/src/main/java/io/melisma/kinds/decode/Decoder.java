package io.melisma.kinds.decode;

import io.melisma.error.Rejection;
import io.melisma.input.Effort;
import io.melisma.input.Multiword;
import io.melisma.input.Word;
import io.melisma.labels.LabelState;
import io.melisma.labels.Layer;
import io.melisma.pipeline.Annotation;
import io.melisma.records.PredictionInput;
import io.melisma.tensor.DType;
import io.melisma.tensor.Tensor;
import io.melisma.text.Docifier;
import io.melisma.text.WordSplit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Decodes one prediction at a time. Row i belongs to word i, and rows after the last word are padding. */
final class Decoder {
    private final @Nullable LabelState labels;
    private final @Nullable String digest;
    private final Forms forms;
    private final Optional<String> separator;

    Decoder(@Nullable LabelState labels, WordSplit split, Optional<String> separator) {
        this.separator = separator;
        this.labels = labels;
        this.digest = labels == null ? null : labels.digest();
        this.forms = new Forms(split);
    }

    List<Annotation> decode(PredictionInput prediction, Effort effort, IntConsumer wordCheck) {
        String translation = prediction.translation();
        if (translation != null) {
            return sentences(
                    prediction.index(),
                    separator
                            .map(own -> translation.replace(own, Docifier.SEPARATOR))
                            .orElse(translation));
        }
        List<String> given = prediction.forms();
        List<Multiword> multiwords = Multiword.parse(prediction.ranges(), given == null ? 0 : given.size());
        List<Word> plain = forms.of(prediction, multiwords, effort, wordCheck);
        check(prediction, plain.size());
        Tensor heads = prediction.layers().get(PredictionInput.HEAD);
        List<Word> words = new ArrayList<>(plain.size());
        for (int row = 0; row < plain.size(); row++) {
            Word word = plain.get(row);
            words.add(new Word(
                    word.form(),
                    word.spaceAfter(),
                    label(prediction, Layer.LEMMA, row, word),
                    label(prediction, Layer.UPOS, row, word),
                    label(prediction, Layer.XPOS, row, word),
                    label(prediction, Layer.FEATS, row, word),
                    heads == null ? null : heads.get(row),
                    label(prediction, Layer.DEPREL, row, word),
                    label(prediction, Layer.NE, row, word)));
        }
        String src = prediction.src();
        return List.of(new Annotation(
                prediction.index(), src != null ? src : Forms.text(plain, multiwords), words, multiwords));
    }

    private static List<Annotation> sentences(int first, String translation) {
        List<String> texts = Docifier.sentences(translation);
        if (texts.size() - 1 > Integer.MAX_VALUE - first) {
            throw invalid("field 'index' is %d, which leaves no room for %d sentences.".formatted(first, texts.size()));
        }
        List<Annotation> sentences = new ArrayList<>(texts.size());
        for (String text : texts) {
            sentences.add(new Annotation(first + sentences.size(), text, null));
        }
        return sentences;
    }

    private void check(PredictionInput prediction, int words) {
        String claimed = prediction.labelsDigest();
        if (claimed != null && !claimed.equals(digest)) {
            throw invalid(
                    "field 'labels_digest' is %s, but this pipeline's is %s. Set `labels` to the file that the model was trained with."
                            .formatted(claimed, digest == null ? "none" : digest));
        }
        prediction.layers().forEach((name, values) -> {
            if (values.size(0) < words) {
                throw invalid(
                        "field '%s' has %d rows, but there are %d words. Send a row for each, and send `forms` if the model had other words."
                                .formatted(name, values.size(0), words));
            }
        });
    }

    private @Nullable String label(PredictionInput prediction, Layer layer, int row, Word word) {
        Tensor values = prediction.layers().get(layer.label());
        if (values == null) {
            return null;
        }
        if (labels == null) {
            throw invalid(
                    "field '%s' needs a label file. Add `labels: FILE` to the pipeline.".formatted(layer.label()));
        }
        List<String> table = labels.labels(layer);
        boolean scored = values.type() == DType.FLOAT32;
        if (scored && values.size(1) == 0 && !table.isEmpty()) {
            throw invalid("field '%s' has rows without a score. Send one for each label.".formatted(layer.label()));
        }
        int id = scored ? best(values, row) : values.get(row);
        if (id == LabelState.NONE) {
            return null;
        }
        if (id < 0 || id >= table.size()) {
            throw new Rejection(
                    Rejection.Reason.UNKNOWN_ID,
                    "field '%s' gives word %d the id %d, but %s has %d labels. Set `labels` to the file that the model was trained with."
                            .formatted(layer.label(), row + 1, id, layer.entry(), table.size()));
        }
        return layer == Layer.LEMMA ? labels.rule(id).apply(word.form()) : table.get(id);
    }

    /** As torch's argmax: the lowest id wins a tie, and the first NaN beats everything. */
    private static int best(Tensor scores, int row) {
        int columns = scores.size(1);
        int best = LabelState.NONE;
        float highest = Float.NEGATIVE_INFINITY;
        for (int id = 0; id < columns; id++) {
            float score = scores.getFloat(row * columns + id);
            if (Float.isNaN(score)) {
                return id;
            }
            if (id == 0 || score > highest) {
                best = id;
                highest = score;
            }
        }
        return best;
    }

    private static Rejection invalid(String message) {
        return new Rejection(Rejection.Reason.INVALID_FIELD, message);
    }
}
