package io.melisma.midi;

import io.melisma.midi.Token.Sort;
import io.melisma.music.MidiTokFormat;
import io.melisma.music.MusicVocabulary;
import io.melisma.tensor.PackedInts;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** Finds the steps of a tune at which a bar begins. Threads may share it. */
public final class BarLines {
    private static final Set<Sort> OPENING_A_BAR = Set.of(Sort.BAR, Sort.SIGNATURE, Sort.NEW_BAR, Sort.EMPTY_BAR);
    private static final MidiTokWord OTHER = new MidiTokWord("", "", 0, 0, 0);
    /** In whole notes. It is far below any step of time, and far above the error of adding them up. */
    private static final double TOLERANCE = 1e-7;

    private final Function<PackedInts, BitSet> finder;

    public BarLines(MusicVocabulary vocabulary) {
        if (vocabulary.format() instanceof MidiTokFormat format) {
            finder = switch (format.tokenization()) {
                case TSD, MIDI_LIKE -> {
                    List<MidiTokWord> words =
                            vocabulary.names(0).stream().map(BarLines::word).toList();
                    yield ids -> byTime(words, ids);
                }
                case OCTUPLE -> byToken(vocabulary, name -> word(name).type().equals("Bar"), true);
                case REMI, CP_WORD -> {
                    Function<PackedInts, BitSet> bars =
                            byToken(vocabulary, name -> word(name).type().equals("Bar"), false);
                    Function<PackedInts, BitSet> rests =
                            byToken(vocabulary, name -> word(name).type().equals("Rest"), false);
                    Function<PackedInts, BitSet> firsts = byToken(vocabulary, "Position_0"::equals, false);
                    yield ids -> {
                        // A line that a rest reaches has no bar token.
                        BitSet lines = bars.apply(ids);
                        BitSet after = rests.apply(ids);
                        firsts.apply(ids).stream()
                                .filter(step -> step > 0 && after.get(step - 1))
                                .forEach(lines::set);
                        return lines;
                    };
                }
            };
        } else {
            finder = byToken(
                    vocabulary, name -> OPENING_A_BAR.contains(Token.parse(name).sort()), false);
        }
    }

    /** Takes whole steps of known base ids, with no column moved. */
    public BitSet in(PackedInts ids) {
        return finder.apply(ids);
    }

    private static MidiTokWord word(String name) {
        return MidiTokWord.parse(name).orElse(OTHER);
    }

    /** @param numbered whether every step names its bar, so that only a new number begins one */
    private static Function<PackedInts, BitSet> byToken(
            MusicVocabulary vocabulary, Predicate<String> isBar, boolean numbered) {
        int width = vocabulary.width();
        for (int column = 0; column < width; column++) {
            List<String> names = vocabulary.names(column);
            BitSet bars = new BitSet();
            for (int id = 0; id < names.size(); id++) {
                bars.set(id, isBar.test(names.get(id)));
            }
            if (!bars.isEmpty()) {
                int first = column;
                return ids -> {
                    BitSet lines = new BitSet();
                    for (int step = 0, at = first; at < ids.length(); step++, at += width) {
                        if (bars.get(ids.get(at)) && !(numbered && step > 0 && ids.get(at) == ids.get(at - width))) {
                            lines.set(step);
                        }
                    }
                    return lines;
                };
            }
        }
        return ids -> new BitSet();
    }

    /** Without bar tokens, a bar begins after a shift or a rest that ends exactly on its line. Time is in whole notes. */
    private static BitSet byTime(List<MidiTokWord> words, PackedInts ids) {
        BitSet lines = new BitSet();
        double beat = 0.25;
        double bar = 1;
        double meterStart = 0;
        double now = 0;
        double lastEnd = 0;
        for (int step = 0; step < ids.length(); step++) {
            MidiTokWord word = words.get(ids.get(step));
            switch (word.type()) {
                case "TimeSig" -> {
                    if (word.first() > 0 && word.second() > 0) {
                        beat = 1.0 / word.second();
                        bar = word.first() * beat;
                        meterStart = now;
                    }
                }
                case "Duration" -> {
                    if (step == 0 || !words.get(ids.get(step - 1)).type().equals("Pedal")) {
                        lastEnd = Math.max(lastEnd, now + word.beats() * beat);
                    }
                }
                case "TimeShift", "Rest" -> {
                    now = (word.type().equals("Rest") ? Math.max(now, lastEnd) : now) + word.beats() * beat;
                    if (Math.abs(Math.IEEEremainder(now - meterStart, bar)) < TOLERANCE) {
                        lines.set(step + 1);
                    }
                }
                default -> {}
            }
        }
        lines.clear(ids.length());
        return lines;
    }
}
