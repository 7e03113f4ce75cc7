package io.melisma.extremes;

import io.melisma.input.Word;
import io.melisma.records.Input;
import io.melisma.records.LyricsInput;
import io.melisma.records.PredictionInput;
import io.melisma.records.SentenceInput;
import io.melisma.records.Split;
import io.melisma.records.Tags;
import io.melisma.records.TuneInput;
import io.melisma.tensor.DType;
import io.melisma.tensor.Tensor;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Shapes of records that cost far more than their size suggests. Each makes a record of about so many bytes. */
final class Extremes {
    private static final Tags TAGS = new Tags(Split.TRAIN, "extremes.txt:1", 0);
    private static final String ID = "extreme";

    interface Shape {
        Input make(int bytes, Random random);
    }

    private interface Text {
        String make(int bytes, Random random);
    }

    private static final Map<String, Text> TEXTS = texts();

    private Extremes() {}

    private static Map<String, Text> texts() {
        Map<String, Text> texts = new LinkedHashMap<>();
        String[] units = {
            "punctuation",
            ".,",
            "giant-word",
            "a",
            "tiny-words",
            "a ",
            "spaces",
            " ",
            "apostrophes",
            "'t",
            "marks",
            "\u0301\u0323",
            "astral",
            "\uD83D\uDE00",
            "han",
            "\u4E2D",
            "ligatures",
            "\uFDFA",
            "squares",
            "\u3316",
            "sigmas",
            "\u03A3'\u0130",
            "separators",
            "\uFF5Fnewline\uFF60 ",
            "prose",
            "The boats came home at night. "
        };
        for (int i = 0; i < units.length; i += 2) {
            String unit = units[i + 1];
            texts.put(units[i], (bytes, random) -> unit.repeat(bytes / utf8(unit)));
        }
        texts.put("distinct", (bytes, random) -> joined(bytes, word -> Integer.toString(word, 36) + " "));
        texts.put(
                "long-words", (bytes, random) -> joined(bytes, word -> letters(1 << random.nextInt(14), random) + " "));
        texts.put("unknown-ends", (bytes, random) -> joined(bytes, word -> unknownEnd(99, random)));
        texts.put("short-unknown-ends", (bytes, random) -> joined(bytes, word -> unknownEnd(7, random)));
        texts.put(
                "mixed",
                (bytes, random) -> joined(
                        bytes, run -> units[2 * random.nextInt(units.length / 2) + 1].repeat(1 << random.nextInt(9))));
        return texts;
    }

    static Map<String, Shape> songs() {
        Map<String, Shape> shapes = new LinkedHashMap<>();
        TEXTS.forEach((name, text) -> shapes.put(name, (n, random) -> new LyricsInput(ID, text.make(n, random), TAGS)));
        return shapes;
    }

    static Map<String, Shape> sentences() {
        Map<String, Shape> shapes = new LinkedHashMap<>();
        TEXTS.forEach((name, text) -> shapes.put(name, (n, random) -> {
            int target = random.nextInt(3) == 0 ? n / 2 : 0;
            String tgt = target == 0 ? null : text.make(target, random);
            return new SentenceInput(ID, 0, text.make(n - target, random), tgt, true, TAGS);
        }));
        shapes.put("many-words", (n, random) -> treebank(n / 13, word -> lemmatized("a", "b")));
        shapes.put(
                "long-lemmas",
                (n, random) -> treebank(
                        n / (2 * Word.LONGEST + 16),
                        word -> lemmatized(letters(Word.LONGEST, random), letters(Word.LONGEST, random))));
        return shapes;
    }

    static Map<String, Shape> predictions() {
        Map<String, Shape> shapes = new LinkedHashMap<>();
        TEXTS.forEach((name, text) -> shapes.put(name, (n, random) -> prediction(text.make(n, random), null)));
        shapes.put(
                "translation",
                (n, random) -> new PredictionInput(
                        ID, 0, null, null, TEXTS.get("separators").make(n, random), Map.of(), null, null, TAGS));
        shapes.put("many-forms", (n, random) -> prediction(null, Collections.nCopies(n / 2, "a")));
        shapes.put("blank-form", (n, random) -> prediction(" ".repeat(n / 3 * 2), List.of(" ".repeat(n / 3) + "x")));
        return shapes;
    }

    /** The ids are below {@code limit}, and the highest is the one that unfolds most. */
    static Map<String, Shape> tunes(int limit, boolean trained) {
        Map<String, Shape> shapes = new LinkedHashMap<>();
        shapes.put("one-id", (n, random) -> tune(n, at -> limit - 1, trained));
        shapes.put("any-ids", (n, random) -> tune(n, at -> random.nextInt(limit), trained));
        shapes.put("some-ids", (n, random) -> tune(n / 8, at -> random.nextInt(limit), trained));
        return shapes;
    }

    static Map<String, Shape> midi() {
        Map<String, Shape> shapes = new LinkedHashMap<>();
        shapes.put("cluster", (n, random) -> midi(1, "00903c40", n, "003c40", "8360ff2f00"));
        shapes.put("many-notes", (n, random) -> midi(1, "00903c40", n, "083c00003c40", ""));
        shapes.put("many-tracks", (n, random) -> midi(Math.min(65_535, n / 40), "00903c40603c00", n, "003e40", ""));
        shapes.put("many-parts", (n, random) -> midi(n / 1300, parts(), 0, "00", ""));
        shapes.put("held-chord", (n, random) -> midi(1, "00903c40", n, "003c40", "8493e0003e40603e00"));
        shapes.put("huge-deltas", (n, random) -> midi(1, "00903c40", n, "ffffff7f3c40", ""));
        shapes.put("meters", (n, random) -> midi(1, "00903c40", n, "02ff5802ff0002ff58020103", "00903e40603e00"));
        shapes.put("tempos", (n, random) -> midi(1, "00903c40", n, "01ff510307a12001ff510307a121", "00803c00"));
        shapes.put("overlapping-bars", (n, random) -> midi(1, "", n, "08ff5802080200903c4008ff5802040100903c00", ""));
        return shapes;
    }

    private static String parts() {
        StringBuilder events = new StringBuilder();
        IntStream.range(0, 128).forEach(program -> events.append("00c0%02x00903c40603c00".formatted(program)));
        return events.toString();
    }

    /** Each track has its head, its share of the bytes in repeats of the body, and its tail, all in hexadecimal. */
    private static Input midi(int tracks, String head, int bytes, String body, String tail) {
        int repeats = Math.max(0, (bytes / tracks - 8 - (head.length() + tail.length()) / 2) / (body.length() / 2));
        byte[] events = HexFormat.of().parseHex(head + body.repeat(repeats) + tail);
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.writeBytes(HexFormat.of().parseHex("4d546864000000060001%04x0030".formatted(tracks)));
        for (int track = 0; track < tracks; track++) {
            file.writeBytes(ByteBuffer.allocate(8)
                    .putInt(0x4d54726b)
                    .putInt(events.length)
                    .array());
            file.writeBytes(events);
        }
        return TuneInput.ofMidi(ID, file.toByteArray(), TAGS);
    }

    private static Input tune(int length, IntFunction<Integer> id, boolean trained) {
        int[] ids = IntStream.range(0, length).map(id::apply).toArray();
        return new TuneInput(ID, ids, OptionalInt.empty(), null, trained, false, TAGS);
    }

    private static Input prediction(String src, List<String> forms) {
        Map<String, Tensor> layers = forms == null && src.length() < 1_000_000
                ? Map.of("lemma", Tensor.zeros("lemma", DType.INT32, src.length()))
                : Map.of();
        return new PredictionInput(ID, 0, src, forms, null, layers, null, null, TAGS);
    }

    private static Input treebank(int count, IntFunction<Word> word) {
        return new SentenceInput(
                ID, 0, "-", null, true, IntStream.range(0, count).mapToObj(word).toList(), TAGS);
    }

    private static Word lemmatized(String form, String lemma) {
        return new Word(form, true, lemma, null, null, null, null, null, null);
    }

    private static String letters(int count, Random random) {
        return new String(random.ints(count, 'a', 'z' + 1).toArray(), 0, count);
    }

    /** WordPiece takes it letter by letter, fails on the Thai one, and gives a single id for all that work. */
    private static String unknownEnd(int letters, Random random) {
        StringBuilder word = new StringBuilder();
        random.ints(letters, 0, 6).forEach(letter -> word.append("qxzjkv".charAt(letter)));
        return word + "\u0E01 ";
    }

    private static String joined(int bytes, IntFunction<String> part) {
        StringBuilder text = new StringBuilder();
        for (int i = 0, left = bytes; ; i++) {
            String next = part.apply(i);
            left -= utf8(next);
            if (left < 0) {
                return text.toString();
            }
            text.append(next);
        }
    }

    private static int utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8).length;
    }
}
