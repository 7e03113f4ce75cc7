package io.melisma.music;

import io.melisma.tensor.Tensor;
import java.util.Arrays;

/** Transposes batches on one device. Safe for several threads. */
public final class Transposer implements AutoCloseable {
    private final DrumNotes drumNotes;
    private final Lookup lookup;

    Transposer(DrumNotes drumNotes, Lookup lookup) {
        this.drumNotes = drumNotes;
        this.lookup = lookup;
    }

    public String device() {
        return lookup.device();
    }

    /** Moves each row of a batch, in place, by its shift. The ids must be known and the shifts allowed. */
    public void transpose(Tensor batch, int[] shifts, boolean[] startsInDrums) {
        if (shifts.length != batch.size(0) || startsInDrums.length != batch.size(0)) {
            throw new IllegalArgumentException(
                    "%s got %d shifts and %d drum flags".formatted(batch, shifts.length, startsInDrums.length));
        }
        if (Arrays.stream(shifts).anyMatch(shift -> shift != 0)) {
            Ids ids = new Ids(batch);
            lookup.apply(ids, shifts, drumNotes.mark(ids, startsInDrums));
        }
    }

    @Override
    public void close() {
        lookup.close();
    }
}
