package io.melisma.kinds.music;

import io.melisma.error.Rejection;
import io.melisma.input.TuneInput;
import io.melisma.midi.MidiTokenizer;
import io.melisma.midi.NoteCounts;
import io.melisma.pipeline.Arrival;
import io.melisma.pipeline.Piece;
import io.melisma.pipeline.Stage;
import io.melisma.pipeline.StageContext;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;

/** Turns a tune that is a MIDI file into tokens. From there on it is a tune like any other. */
record MidiStage(MidiTokenizer tokenizer, Stage<TuneInput> next) implements Stage<TuneInput> {
    @Override
    public List<Piece> accept(TuneInput tune, Arrival arrival, StageContext context) {
        byte[] midi = tune.midi();
        if (midi == null) {
            return next.accept(tune, arrival, context);
        }
        NoteCounts counts = new NoteCounts();
        int[] ids;
        try {
            ids = tokenizer.tokenize(midi, counts);
        } catch (Rejection e) {
            throw named(tune, e);
        }
        counts.byFate().forEach(context::notes);
        return next.accept(new TuneInput(tune.id(), ids, OptionalInt.empty(), tune.tags()), arrival, context);
    }

    /** Puts the file's name first, since its bytes tell a reader of the errors topic nothing. */
    static Rejection named(TuneInput tune, Rejection rejection) {
        return new Rejection(
                rejection.reason(),
                Objects.requireNonNullElse(tune.tags().source(), tune.id()) + ": " + rejection.getMessage());
    }
}
