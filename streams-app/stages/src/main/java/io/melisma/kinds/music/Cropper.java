package io.melisma.kinds.music;

import io.melisma.midi.BarLines;
import io.melisma.music.Windows;
import io.melisma.pipeline.StageContext;
import io.melisma.records.Split;
import java.util.BitSet;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;

/**
 * Chooses where a tune's windows start: at any step, or with {@code barLines} on the bar line nearest to that step.
 * Either way the first starts at step 0, and no step is left out.
 */
record Cropper(Windows windows, Optional<BarLines> barLines) {
    /**
     * @param hops the distances between training windows that may start at any step
     * @param bars gives the tune's steps that begin a bar
     */
    int[] positions(
            Split split, int steps, IntUnaryOperator hops, Function<BarLines, BitSet> bars, StageContext context) {
        boolean training = split == Split.TRAIN;
        if (barLines.isEmpty() || steps <= windows.length()) {
            return training ? windows.forTraining(steps, hops) : windows.forValidation(steps);
        }
        BitSet lines = bars.apply(barLines.get());
        if (!lines.get(0)) {
            // A window that starts there would be the first one again, less its BOS.
            lines.clear(1);
        }
        return windows.forTraining(steps, position -> {
            int wanted = training ? hops.applyAsInt(position) : windows.length();
            BitSet inReach = lines.get(position, position + windows.length() + 1);
            inReach.clear(0);
            if (inReach.isEmpty()) {
                context.altered("window_inside_bar");
                return windows.length();
            }
            int before = inReach.previousSetBit(wanted);
            int after = inReach.nextSetBit(wanted);
            return before < 0 || (after >= 0 && after - wanted < wanted - before) ? after : before;
        });
    }
}
