package io.melisma.kinds.music;

import io.melisma.error.Rejection;
import io.melisma.midi.MidiTokenizer;
import io.melisma.midi.NoteCounts;
import io.melisma.music.MusicVocabulary;
import io.melisma.music.TrainedIds;
import io.melisma.pipeline.Encoder;
import io.melisma.pipeline.Example;
import io.melisma.pipeline.StageContext;
import io.melisma.records.TuneInput;
import io.melisma.tensor.PackedInts;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Checks a tune's ids, or makes them from its MIDI file, and frames them. An example holds the ids, then whether they are a drum track,
 * and for trained ids then the places at which the model starts a word.
 */
final class TuneEncoder implements Encoder<TuneInput> {
    private final TuneIds tuneIds;
    private final Frame frame;
    private final Optional<MidiTokenizer> midiTokenizer;
    private final Optional<TrainedIds> trained;

    TuneEncoder(MusicVocabulary vocabulary, Optional<MidiTokenizer> midiTokenizer, boolean encodeIds, Frame frame) {
        this.frame = frame;
        this.tuneIds = new TuneIds(vocabulary);
        this.midiTokenizer = midiTokenizer;
        this.trained = vocabulary.trained().filter(any -> encodeIds);
    }

    static boolean isDrum(Example tune) {
        return tune.array(1).get(0) != 0;
    }

    static BitSet wordStarts(Example tune) {
        BitSet starts = new BitSet();
        Arrays.stream(tune.array(2).toArray()).forEach(starts::set);
        return starts;
    }

    @Override
    public List<PackedInts> encode(TuneInput input, StageContext context) {
        TuneInput tune = withTokens(input, context);
        PackedInts drum = PackedInts.of(tune.isDrum() ? 1 : 0);
        if (trained.isEmpty()) {
            return List.of(frame.around(tuneIds.of(tune, context.effort())), drum);
        }
        TrainedIds.Expanded base =
                frame.around(tune.idsEncoded() ? tuneIds.expand(tune, context.effort()) : findWords(tune, trained.get()));
        context.effort().spend((long) base.ids().length * TrainedSampler.STEPS_TO_HOLD_AN_ID, TrainedSampler.TASK);
        return List.of(
                PackedInts.of(base.ids()),
                drum,
                PackedInts.of(base.wordStarts().stream().toArray()));
    }

    private TuneInput withTokens(TuneInput tune, StageContext context) {
        byte[] midi = tune.midi();
        if (midi == null || midiTokenizer.isEmpty()) {
            return tune;
        }
        NoteCounts counts = new NoteCounts();
        int[] ids = midiTokenizer.get().tokenize(midi, counts, context.effort());
        counts.byFate().forEach(context::notes);
        return new TuneInput(tune.id(), ids, OptionalInt.empty(), tune.tags());
    }

    private TrainedIds.Expanded findWords(TuneInput tune, TrainedIds model) {
        int[] ids = tuneIds.of(tune).toArray();
        return new TrainedIds.Expanded(
                ids,
                model.wordStarts(ids)
                        .orElseThrow(() -> new Rejection(
                                Rejection.Reason.INVALID_FIELD,
                                "ids_encoded is false, and base ids do not tell where this tokenizer splits a tune to"
                                        + " encode it. Save the tokens with the trained tokenizer, or set"
                                        + " `encode_ids: false`.")));
    }
}
