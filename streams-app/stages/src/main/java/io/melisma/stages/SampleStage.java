package io.melisma.stages;

import io.melisma.pipeline.Piece;
import java.util.List;

/** Draws an example's rows with the kind's {@link Sampler}. It is the last stage that may reject a record. */
final class SampleStage extends InnerStage<EpochExample, Piece> {
    private final BatchPipeline<?> pipeline;

    SampleStage(ChainState state, BatchPipeline<?> pipeline, Stage<Piece> next) {
        super(state, next);
        this.pipeline = pipeline;
    }

    @Override
    public void accept(EpochExample item) {
        List<Piece> pieces = pipeline.stages().sample().sample(item.example(), item.epoch(), state.record);
        // A window that docify has closed is known to fit.
        if (state.record.canBeRejected()) {
            pieces.forEach(pipeline::checkSize);
            state.record.keep();
        }
        for (Piece piece : pieces) {
            next.accept(piece);
        }
    }
}
