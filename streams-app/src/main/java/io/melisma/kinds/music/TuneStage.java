package io.melisma.kinds.music;

import io.melisma.error.Rejection;
import io.melisma.error.Rejection.Reason;
import io.melisma.input.Split;
import io.melisma.input.TuneInput;
import io.melisma.kinds.music.MusicSettings.Transpose;
import io.melisma.music.ColumnShift;
import io.melisma.music.Encoding;
import io.melisma.music.MusicVocabulary;
import io.melisma.music.Transposition;
import io.melisma.music.Windows;
import io.melisma.pipeline.Arrival;
import io.melisma.pipeline.Piece;
import io.melisma.pipeline.Stage;
import io.melisma.pipeline.StageContext;
import io.melisma.random.Draws;
import io.melisma.tensor.DType;
import io.melisma.tensor.Tensor;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;

/** Checks a tune and draws its windows and shifts. No id is moved or copied into a row before a batch is made. */
final class TuneStage implements Stage<TuneInput> {
    private final Encoding encoding;
    private final int[] sizes;
    private final DType idType;
    private final ColumnShift columnShift;
    private final Windows windows;
    private final Transposition transposition;
    private final Optional<Transpose> transpose;
    private final long seed;

    TuneStage(
            MusicVocabulary vocabulary,
            ColumnShift columnShift,
            Windows windows,
            Transposition transposition,
            Optional<Transpose> transpose,
            long seed) {
        this.encoding = vocabulary.encoding();
        this.sizes = vocabulary.sizes();
        this.idType = vocabulary.idType();
        this.columnShift = columnShift;
        this.windows = windows;
        this.transposition = transposition;
        this.transpose = transpose;
        this.seed = seed;
    }

    @Override
    public List<Piece> accept(TuneInput tune, Arrival arrival, StageContext context) {
        return List.of(cut(tune, arrival, windows.hops(draws(tune, arrival, "hop"))));
    }

    Piece cut(TuneInput tune, Arrival arrival, IntUnaryOperator hops) {
        checkShape(tune);
        checkIds(tune.tokens());
        int[] ids = columnShift.apply(tune.tokens());
        Tensor tokens = Tensor.zeros(MusicLayout.TOKENS, idType, ids.length);
        tokens.put(0, ids, 0, ids.length);

        int steps = ids.length / sizes.length;
        boolean training = arrival.split() == Split.TRAIN;
        int[] positions = training ? windows.forTraining(steps, hops) : windows.forValidation(steps);
        StoredTune.Builder rows = new StoredTune.Builder();
        if (training && transpose.isPresent()) {
            Transposition.Scan scan = transposition.scan(tokens, false);
            Draws draws = draws(tune, arrival, "shift");
            for (int position : positions) {
                int[] allowed = scan.allowedShifts(position, windows.realSteps(steps, position));
                int[] order = draws.permutation(allowed.length, position);
                for (int variant = 0; variant < Math.min(transpose.get().variants(), order.length); variant++) {
                    rows.addRow(position, allowed[order[variant]], scan.startsInDrums(position));
                }
            }
        } else {
            for (int position : positions) {
                rows.addRow(position, 0, false);
            }
        }
        return rows.build(arrival, tokens);
    }

    private Draws draws(TuneInput tune, Arrival arrival, String purpose) {
        return Draws.of(seed, tune.id(), arrival.epoch()).named(purpose);
    }

    private void checkShape(TuneInput tune) {
        int count = tune.tokens().length;
        if (count == 0) {
            throw new Rejection(Reason.INVALID_FIELD, "tokens is empty. A tune needs at least one step.");
        }
        int columns = tune.columns().orElse(sizes.length);
        if (columns != sizes.length || count % sizes.length != 0) {
            String found = columns != sizes.length ? "rows of %d ids".formatted(columns) : "%d ids".formatted(count);
            String expected = encoding.isFlat()
                    ? "a flat list"
                    : "whole rows of %d (%s)".formatted(sizes.length, String.join(", ", encoding.columns()));
            throw new Rejection(
                    Reason.RAGGED_ROWS,
                    "tokens has %s, but %s is %s. Check that the tune is in this encoding."
                            .formatted(found, encoding.label(), expected));
        }
    }

    private void checkIds(int[] ids) {
        for (int start = 0; start < ids.length; start += sizes.length) {
            for (int column = 0; column < sizes.length; column++) {
                if (ids[start + column] < 0 || ids[start + column] >= sizes[column]) {
                    throw unknown(start / sizes.length, column, ids[start + column]);
                }
            }
        }
    }

    private Rejection unknown(int step, int column, int id) {
        return new Rejection(
                Reason.UNKNOWN_ID,
                ("step %d, column %d (%s) has id %d, but the vocabulary has only 0 to %d there. Check that the tune was"
                                + " made with this vocabulary.")
                        .formatted(step, column, encoding.columns().get(column), id, sizes[column] - 1));
    }
}
