package io.melisma.stages;

import io.melisma.error.Rejection;
import io.melisma.input.Effort;
import io.melisma.input.Multiword;
import io.melisma.input.Word;
import io.melisma.pipeline.Annotation;
import io.melisma.pipeline.AnnotationKind;
import io.melisma.pipeline.Origin;
import io.melisma.records.Input;
import io.melisma.settings.Units;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Passes on all of a record's annotations, or none. */
final class AnnotateStage<I extends Input> extends InnerStage<Input, List<Annotation>> {
    /** The stamp, the numbers, and the lengths of the texts. */
    private static final int HEADER_BYTES = 256;

    private static final int WORD_BYTES = 32;

    private final AnnotationPipeline<I> pipeline;
    private AnnotationKind.Annotating<I> annotating;

    AnnotateStage(ChainState state, AnnotationPipeline<I> pipeline, Stage<List<Annotation>> next) {
        super(state, next);
        this.pipeline = pipeline;
        this.annotating = pipeline.loaded().newAnnotating();
    }

    @Override
    public void accept(Input input) {
        Effort effort = state.record.effort();
        List<Annotation> annotations;
        try {
            annotations = annotating.apply(
                    pipeline.kind().inputType().cast(input),
                    effort,
                    words -> checkOne(HEADER_BYTES + (long) WORD_BYTES * words));
        } finally {
            annotating = effort.wasLarge() ? pipeline.loaded().newAnnotating() : annotating;
        }
        checkSize(state.record.origin(), annotations);
        state.record.keep();
        next.accept(annotations);
    }

    /** One record over the producer's limit would stop the pipeline for good. */
    private void checkOne(long bytes) {
        long largest = pipeline.common().batch().bytes();
        if (bytes > largest) {
            throw new Rejection(
                    Rejection.Reason.ROW_TOO_LONG,
                    "its annotation may need %s, but batch.bytes allows %s. Raise that, or send shorter sentences."
                            .formatted(Units.formatBytes(bytes), Units.formatBytes(largest)));
        }
    }

    private void checkSize(Origin origin, List<Annotation> annotations) {
        long total = 0;
        for (Annotation annotation : annotations) {
            long bytes = HEADER_BYTES + bound(origin.id()) + bound(origin.source()) + bound(annotation);
            checkOne(bytes);
            total += bytes;
        }
        long limit = pipeline.common().limits().outputBytes();
        if (total > limit) {
            throw new Rejection(
                    Rejection.Reason.OUTPUT_TOO_LARGE,
                    "its %d annotations may need %s, but limits.output_bytes is %s. Split the record, or raise the limit."
                            .formatted(annotations.size(), Units.formatBytes(total), Units.formatBytes(limit)));
        }
    }

    private static long bound(Annotation annotation) {
        long bytes = bound(annotation.text()) + bound(Multiword.format(annotation.multiwords()));
        List<Word> words = annotation.words();
        for (Word word : words == null ? List.<Word>of() : words) {
            bytes += WORD_BYTES + bound(word.form()) + bound(word.lemma()) + bound(word.upos()) + bound(word.xpos());
            bytes += bound(word.feats()) + bound(word.deprel()) + bound(word.ne());
        }
        return bytes;
    }

    private static long bound(@Nullable String text) {
        return text == null ? 0 : 3L * text.length();
    }
}
