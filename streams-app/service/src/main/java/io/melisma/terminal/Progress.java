package io.melisma.terminal;

import me.tongfei.progressbar.ConsoleProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A progress bar on standard error, drawn only where a person is watching. Each step is a place to stop. */
public final class Progress implements AutoCloseable {
    private static final int UNKNOWN = -1;
    private static final int WIDTH = 79;

    /** Clears the line of a bar that is being drawn. The bar goes on below what is written next. */
    static final String ERASE = "\r" + " ".repeat(WIDTH) + "\r";

    private final Terminal terminal;
    private final boolean counted;
    private final @Nullable ProgressBar bar;

    private Progress(Terminal terminal, String task, long total) {
        this.terminal = terminal;
        counted = total != UNKNOWN;
        bar = terminal.interactive()
                ? new ProgressBarBuilder()
                        .setTaskName(task)
                        .setInitialMax(total)
                        .setStyle(ProgressBarStyle.ASCII)
                        .setUpdateIntervalMillis(200)
                        .setConsumer(new ConsoleProgressBarConsumer(terminal.err(), WIDTH))
                        .build()
                : null;
    }

    public static Progress open(Terminal terminal, String task) {
        return new Progress(terminal, task, UNKNOWN);
    }

    public static Progress of(Terminal terminal, String task, long total) {
        return new Progress(terminal, task, total);
    }

    public void stepTo(long done) {
        terminal.checkStop();
        if (bar != null) {
            bar.stepTo(done);
        }
    }

    public void step() {
        terminal.checkStop();
        if (bar != null) {
            bar.step();
        }
    }

    @Override
    public void close() {
        if (bar != null) {
            (counted ? bar : bar.maxHint(bar.getCurrent())).close();
        }
    }
}
