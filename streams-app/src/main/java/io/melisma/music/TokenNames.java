package io.melisma.music;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What NMT's token names mean. Ids differ from one vocabulary to the next, so every rule goes by name. */
final class TokenNames {
    /** In every column but the first, id 0 stands for no value. */
    static final String EMPTY = "0";

    private static final List<String> ROOTS = List.of("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B");
    private static final Pattern PITCH = Pattern.compile("Note_Pitch_(-?\\d{1,4})");
    private static final Pattern CHORD = Pattern.compile("Chord_([A-G]#?)_(.+)");

    private TokenNames() {}

    static String start(Encoding encoding) {
        return encoding.isFlat() ? "SOS_None" : "SOS";
    }

    static String end(Encoding encoding) {
        return encoding.isFlat() ? "EOS_None" : "EOS";
    }

    static boolean isPitch(String name) {
        return PITCH.matcher(name).matches();
    }

    static boolean isInstrument(String name) {
        return name.startsWith("Instrument_");
    }

    static boolean isDrumKit(String name) {
        return name.equals("Instrument_114");
    }

    /** The name of a pitch or chord after a shift in semitones. Any other name stays. */
    static String shifted(String name, int shift) {
        Matcher pitch = PITCH.matcher(name);
        if (shift != 0 && pitch.matches()) {
            return "Note_Pitch_" + (Integer.parseInt(pitch.group(1)) + shift);
        }
        Matcher chord = CHORD.matcher(name);
        if (chord.matches() && ROOTS.contains(chord.group(1))) {
            int root = Math.floorMod(ROOTS.indexOf(chord.group(1)) + shift, ROOTS.size());
            return "Chord_" + ROOTS.get(root) + "_" + chord.group(2);
        }
        return name;
    }
}
