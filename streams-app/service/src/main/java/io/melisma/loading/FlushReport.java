package io.melisma.loading;

import io.melisma.corpus.Corpus;
import io.melisma.midi.NoteCounts;
import io.melisma.pipeline.StampedAnnotation;
import io.melisma.status.FlushAnswer;
import io.melisma.terminal.Terminal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says what a pipeline's partitions did since their previous flush. */
public final class FlushReport {
    private FlushReport() {}

    public static void print(List<FlushAnswer> answers, boolean corpus, Terminal terminal) {
        print(answers, sum(answers, FlushAnswer::rejected), corpus, terminal);
    }

    /** With these rejections, by reason, in place of the answers' own. */
    public static void print(List<FlushAnswer> answers, Map<String, Long> rejected, boolean corpus, Terminal terminal) {
        Set<String> outputs = new TreeSet<>();
        if (corpus) {
            printCorpus(answers, terminal);
        } else {
            answers.forEach(answer -> outputs.addAll(answer.sequences().keySet()));
        }
        for (String output : outputs) {
            List<FlushAnswer.Sent> sent = answers.stream()
                    .flatMap(answer -> answer.sent().stream())
                    .filter(entry -> entry.split().equals(output))
                    .toList();
            long rows = sent.stream().mapToLong(FlushAnswer.Sent::rows).sum();
            long batches = sent.stream()
                    .flatMap(entry -> entry.batches().stream())
                    .mapToLong(Long::longValue)
                    .sum();
            String amount = output.equals(StampedAnnotation.OUTPUT)
                    ? Terminal.count(rows, "annotation")
                    : Terminal.count(rows, "row") + " in " + Terminal.count(batches, "batch");
            terminal.result("Committed to %s: %s.".formatted(output, amount));
        }
        printPadding(answers, terminal);
        terminal.counts("Rejected", rejected);
        terminal.counts("Gave no rows", sum(answers, FlushAnswer::dropped));
        terminal.counts("Altered", sum(answers, FlushAnswer::altered));
        Map<String, Long> notes = sum(answers, FlushAnswer::notes);
        if (!notes.isEmpty()) {
            terminal.result(NoteCounts.describe(notes));
        }
        Map<Integer, Long> open = new TreeMap<>();
        answers.forEach(answer -> open.put(answer.partition(), answer.openDocuments()));
        long documents = open.values().stream().mapToLong(Long::longValue).sum();
        if (documents > 0) {
            terminal.result("Still open: %s, which `melisma flush --documents` would close."
                    .formatted(Terminal.count(documents, "document")));
        }
    }

    private static void printCorpus(List<FlushAnswer> answers, Terminal terminal) {
        Map<String, Long> ids = sum(answers, answer -> Objects.requireNonNullElse(answer.corpus(), Map.of()));
        terminal.result(Stream.of(Corpus.ADDED, Corpus.REPLACED, Corpus.REMOVED, Corpus.UNCHANGED)
                .map(outcome -> Terminal.reasons(Map.of(outcome, ids.getOrDefault(outcome, 0L))))
                .collect(Collectors.joining(", ", "Corpus: ", ".")));
        if (ids.containsKey(Corpus.SYNC_DISPLACED)) {
            terminal.notice(
                    "Warning: another sync of this dataset began meanwhile, so some removals were left out. Run this one again.");
        }
    }

    private static void printPadding(List<FlushAnswer> answers, Terminal terminal) {
        List<FlushAnswer.Sent> sent =
                answers.stream().flatMap(answer -> answer.sent().stream()).toList();
        long cells = sent.stream().mapToLong(FlushAnswer.Sent::cells).sum();
        long real = sent.stream().mapToLong(FlushAnswer.Sent::realCells).sum();
        long packed = sent.stream().mapToLong(FlushAnswer.Sent::packedRows).sum();
        terminal.share("Padding", cells - real, cells, "cell");
        if (packed > 0) {
            terminal.result("Packed with several songs: %s.".formatted(Terminal.count(packed, "row")));
        }
    }

    static Map<String, Long> sum(List<FlushAnswer> answers, Function<FlushAnswer, Map<String, Long>> counts) {
        Map<String, Long> sums = new TreeMap<>();
        answers.forEach(
                answer -> counts.apply(answer).forEach((reason, count) -> sums.merge(reason, count, Long::sum)));
        return sums;
    }
}
