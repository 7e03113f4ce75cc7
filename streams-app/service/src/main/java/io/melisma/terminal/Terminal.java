package io.melisma.terminal;

import java.util.concurrent.locks.LockSupport;
import java.time.Duration;
import io.melisma.error.Failure;
import java.util.function.BooleanSupplier;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * A command's surroundings. Results go to {@code out}; progress and notices go to {@code err}.
 *
 * @param interactive whether a person is watching, so that a progress bar is of use
 * @param stopRequests asked once by a command that runs until it is told to stop
 * @param stopped whether long work is to end now, at its next {@link #checkStop}
 */
public record Terminal(
        InputStream in,
        PrintStream out,
        PrintStream err,
        Map<String, String> environment,
        boolean interactive,
        Supplier<CompletableFuture<Void>> stopRequests,
        BooleanSupplier stopped) {
    /** The kind of failure with which work ends that was told to stop. */
    public static final String INTERRUPTED = "interrupted";

    public Terminal(InputStream in, PrintStream out, PrintStream err, Map<String, String> environment, boolean interactive, Supplier<CompletableFuture<Void>> stopRequests) {
        this(in, out, err, environment, interactive, stopRequests, () -> false);
    }

    /** For the steps of a command that takes stop requests itself. They end when {@code end} is done, in any way. */
    public Terminal until(CompletableFuture<?> end) {
        return new Terminal(in, out, err, environment, interactive, () -> end.handle((result, failure) -> null), end::isDone);
    }

    /** Returns once the condition holds, unless the work is stopped first. */
    public void await(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            checkStop();
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
    }

    public void checkStop() {
        if (stopped.getAsBoolean()) {
            throw new Failure(INTERRUPTED, "The command was interrupted.");
        }
    }

    public void result(String text) {
        out.println(harmless(text));
    }

    /** A result that programs read. Characters that reorder a line stay, since right-to-left text uses them. */
    public void data(String text) {
        out.println(escape(text, Terminal::isControl, Terminal::spelled));
    }

    public void notice(String text) {
        err.println((interactive ? Progress.ERASE : "") + harmless(text));
    }

    /** A result such as {@code Rejected: 3 undecodable.}, unless there are no counts. */
    public void counts(String title, Map<String, Long> counts) {
        if (!counts.isEmpty()) {
            result(title + ": " + reasons(counts) + ".");
        }
    }

    /** A result such as {@code Padding: 2.5% of 40 cells.}, unless {@code all} is 0. */
    public void share(String title, long part, long all, String noun) {
        if (all > 0) {
            result(String.format(Locale.ROOT, "%s: %.1f%% of %s.", title, 100.0 * part / all, count(all, noun)));
        }
    }

    /** Users' text stays text: characters that could drive the terminal, or reorder a line, are written as escapes. */
    static String harmless(String text) {
        return escape(text, Terminal::isHarmful, Terminal::spelled);
    }

    /** The same for JSON, whose values stay as they are. */
    public static String harmlessJson(String json) {
        return escape(json, Terminal::isHarmful, "\\u%04x"::formatted);
    }

    /** For a name or a message of a user's, which must not pass for a line of ours. */
    public static String oneLine(String text) {
        return text.replace("\n", "\\n");
    }

    /** Marks of direction are let through, since they do no more than a letter of that direction does. */
    public static boolean isHarmful(int unit) {
        return isControl(unit) || (unit >= 0x2028 && unit <= 0x202E) || (unit >= 0x2066 && unit <= 0x2069);
    }

    private static boolean isControl(int unit) {
        return Character.isISOControl(unit) && unit != '\n' && unit != '\t';
    }

    private static String spelled(int unit) {
        return (unit < 0x100 ? "\\x%02x" : "\\u%04x").formatted(unit);
    }

    private static String escape(String text, IntPredicate which, IntFunction<String> escape) {
        StringBuilder safe = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char unit = text.charAt(i);
            if (which.test(unit)) {
                safe.append(escape.apply(unit));
            } else {
                safe.append(unit);
            }
        }
        return safe.toString();
    }

    /** Such as {@code 1,024 rows}. */
    public static String count(long number, String noun) {
        String plural = noun.endsWith("ch") ? "es" : "s";
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : plural);
    }

    /** Such as {@code 3 short_song, 1 empty_cell}. */
    public static String reasons(Map<String, Long> counts) {
        return counts.entrySet().stream()
                .map(entry -> String.format(Locale.ROOT, "%,d %s", entry.getValue(), entry.getKey()))
                .collect(Collectors.joining(", "));
    }
}
