package io.melisma.midi;

import io.melisma.music.MidiTokFormat;
import io.melisma.music.MidiTokFormat.Tokenization;
import io.melisma.music.MusicVocabulary;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Plays MidiTok's tokens. A window starts anywhere and a model may write anything, so no order of tokens is an error:
 * what has no meaning where it stands is passed over. It ends at the first EOS after a note.
 */
public final class MidiTokPlayback {
    private static final int QUARTER = 960;
    private static final int DEFAULT_VELOCITY = 100;

    /** The order in which the tokens of a row take effect. */
    private static final List<String> ROW_ORDER = List.of(
            "Bar", "TimeSig", "Position", "Rest", "Tempo", "Program", "Pitch", "PitchDrum", "Velocity", "Duration");

    private final MidiTokFormat format;
    private final List<Sound> sounds = new ArrayList<>();
    private final List<Score.Tempo> tempos = new ArrayList<>();
    private final List<Score.Meter> meters = new ArrayList<>();
    private final Map<List<Integer>, Deque<Sound>> held = new LinkedHashMap<>();
    // By program: the keys that intervals count from.
    private final Map<Integer, Integer> lastOnsetKey = new HashMap<>();
    private final Map<Integer, Integer> lastKey = new HashMap<>();
    private @Nullable Sound current;
    private int numerator = 4;
    private int denominator = 4;
    private int program;
    private boolean inBar;
    private int barNumber;
    private long barStart;
    private long tick;
    private long lastEnd;

    private static final class Sound {
        long start;
        long length;
        int key;
        int velocity = DEFAULT_VELOCITY;
        int program;
    }

    private MidiTokPlayback(MidiTokFormat format) {
        this.format = format;
    }

    /** Takes whole steps of known base ids. */
    public static Score play(MusicVocabulary vocabulary, MidiTokFormat format, int[] ids) {
        MidiTokPlayback playback = new MidiTokPlayback(format);
        for (int start = 0; start < ids.length; start += vocabulary.width()) {
            List<MidiTokWord> step = new ArrayList<>();
            for (int column = 0; column < vocabulary.width(); column++) {
                MidiTokWord.parse(vocabulary.names(column).get(ids[start + column]))
                        .ifPresent(step::add);
            }
            if (!step.isEmpty() && step.get(0).type().equals("EOS") && !playback.sounds.isEmpty()) {
                break;
            }
            step.sort(Comparator.comparingInt(word -> ROW_ORDER.indexOf(word.type())));
            step.forEach(playback::take);
        }
        return playback.finish();
    }

    private void take(MidiTokWord word) {
        Sound sound = current;
        current = null;
        if (word.value().equals("None") && !word.type().equals("Bar")) {
            return;
        }
        switch (word.type()) {
            case "Bar" -> bar(word);
            case "Position" -> {
                inBar = true;
                tick = barStart + ticks((double) word.first() / format.positionsPerBeat());
            }
            case "TimeShift" -> tick += span(word);
            case "Rest" -> rest(word);
            case "TimeSig" -> meter(word.first(), word.second());
            case "Tempo" ->
                tempo(word.third() == 0 && !word.value().contains("/") ? Double.parseDouble(word.value()) : 0);
            case "Program" -> program = word.first();
            case "Pitch", "NoteOn" -> onset(word.first());
            case "PitchDrum", "DrumOn" -> strike(word.first(), Score.DRUMS);
            case "PitchIntervalTime" -> {
                Integer from = lastOnsetKey.get(program);
                if (from != null) {
                    onset(from + word.first());
                }
            }
            case "PitchIntervalChord" -> {
                Integer from = lastKey.get(program);
                if (from != null) {
                    strike(from + word.first(), program);
                }
            }
            case "NoteOff" -> release(word.first(), program);
            case "DrumOff" -> release(word.first(), Score.DRUMS);
            case "Velocity" -> {
                if (sound != null) {
                    sound.velocity = word.first();
                    current = sound;
                }
            }
            case "Duration" -> {
                if (sound != null) {
                    sound.length = span(word);
                    lastEnd = Math.max(lastEnd, tick + sound.length);
                }
            }
            default -> {}
        }
    }

    /** Octuple numbers the bar of every note. Either way, the first bar that is seen starts the score. */
    private void bar(MidiTokWord word) {
        int bars = format.tokenization() == Tokenization.OCTUPLE ? word.first() - barNumber : 1;
        barStart = inBar ? Math.max(0, barStart + bars * ticks(numerator)) : 0;
        barNumber = word.first();
        inBar = true;
        tick = barStart;
    }

    /** A rest starts when the last note has ended, and stands for any bar lines that it crosses. */
    private void rest(MidiTokWord word) {
        tick = Math.max(tick, lastEnd) + span(word);
        barStart += (tick - barStart) / ticks(numerator) * ticks(numerator);
        inBar = true;
    }

    private void meter(int beats, int unit) {
        if (beats > 0 && Integer.bitCount(unit) == 1 && unit <= 64 && (beats != numerator || unit != denominator)) {
            numerator = beats;
            denominator = unit;
            meters.add(new Score.Meter(tick, beats, unit));
        }
    }

    private void tempo(double quartersPerMinute) {
        if (quartersPerMinute > 0
                && (tempos.isEmpty() || tempos.get(tempos.size() - 1).quartersPerMinute() != quartersPerMinute)) {
            tempos.add(new Score.Tempo(tick, quartersPerMinute));
        }
    }

    private void onset(int key) {
        lastOnsetKey.put(program, key);
        strike(key, program);
    }

    private void strike(int key, int instrument) {
        Sound sound = new Sound();
        sound.start = tick;
        sound.length = ticks(format.defaultBeats());
        sound.key = key;
        sound.program = instrument;
        sounds.add(sound);
        lastKey.put(instrument, key);
        held.computeIfAbsent(List.of(instrument, key), unused -> new ArrayDeque<>())
                .add(sound);
        current = sound;
    }

    private void release(int key, int instrument) {
        Sound oldest =
                held.getOrDefault(List.of(instrument, key), new ArrayDeque<>()).poll();
        if (oldest != null) {
            oldest.length = tick - oldest.start;
        }
    }

    private long span(MidiTokWord word) {
        return ticks(word.beats());
    }

    /** A beat is the time signature's unit: an eighth in 6/8. */
    private long ticks(double beats) {
        return Math.round(beats * 4 * QUARTER / denominator);
    }

    private Score finish() {
        return new Score(
                QUARTER,
                sounds.stream()
                        .map(sound -> new Score.Note(
                                sound.start, Math.max(1, sound.length), sound.key, sound.velocity, sound.program))
                        .toList(),
                tempos,
                meters);
    }
}
