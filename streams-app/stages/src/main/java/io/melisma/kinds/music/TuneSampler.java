package io.melisma.kinds.music;

import io.melisma.input.Effort;
import io.melisma.kinds.music.MusicSettings.Transpose;
import io.melisma.kinds.music.Variants.Variant;
import io.melisma.music.ColumnShift;
import io.melisma.music.MusicVocabulary;
import io.melisma.music.Transposition;
import io.melisma.music.Windows;
import io.melisma.pipeline.Example;
import io.melisma.pipeline.Piece;
import io.melisma.pipeline.Sampler;
import io.melisma.pipeline.StageContext;
import io.melisma.random.Draws;
import io.melisma.records.Split;
import io.melisma.tensor.Tensor;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;

/** Draws a tune's windows and shifts. No id is moved or copied into a row before a batch is made. */
record TuneSampler(
        MusicVocabulary vocabulary,
        ColumnShift columnShift,
        Cropper cropper,
        Transposition transposition,
        Optional<Transpose> transpose,
        long seed)
        implements Sampler {

    @Override
    public List<Piece> sample(Example tune, int epoch, StageContext context) {
        return List.of(cut(tune, epoch, cropper.windows().hops(draws(tune, epoch).named("hop")), context));
    }

    Piece cut(Example tune, int epoch, IntUnaryOperator hops, StageContext context) {
        Tensor tokens = columnShift.apply(vocabulary.idType(), tune.array(0));
        int steps = tokens.size(0) / vocabulary.width();
        boolean training = tune.split() == Split.TRAIN;
        int[] positions = cropper.positions(tune.split(), steps, hops, bars -> bars.in(tune.array(0)), context);
        StoredTune.Builder rows = new StoredTune.Builder(context.effort());
        if (training && transpose.isPresent()) {
            Transposition.Scan scan = transposition.scan(tokens, false);
            Variants variants = new Variants(transpose.get(), draws(tune, epoch));
            for (int position : positions) {
                int[] allowed = TuneEncoder.isDrum(tune)
                        ? new int[] {0}
                        : scan.allowedShifts(position, cropper.windows().realSteps(steps, position));
                for (Variant variant : variants.at(position, allowed)) {
                    rows.addRow(position, variant, scan.startsInDrums(position));
                }
            }
        } else {
            for (int position : positions) {
                rows.addRow(position, Variant.NONE, false);
            }
        }
        return rows.build(tune, epoch, tokens);
    }

    private Draws draws(Example tune, int epoch) {
        return Draws.of(seed, tune.origin().id(), epoch);
    }
}
