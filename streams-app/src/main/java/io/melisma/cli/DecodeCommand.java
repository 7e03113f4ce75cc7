package io.melisma.cli;

import io.melisma.error.Failure;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParentCommand;

@Command(name = "decode", description = "Turn each line of ids on standard input into text. Needs no broker.")
final class DecodeCommand implements Callable<Integer> {
    /** So that a list which Python printed can be pasted. */
    private static final Pattern SEPARATORS = Pattern.compile("[\\s,\\[\\]]+");

    @ParentCommand
    private Main main;

    @Mixin
    private LineTranslator lines;

    @Override
    public Integer call() throws IOException {
        lines.translate(
                main,
                (codec, line) -> codec.decode(SEPARATORS
                        .splitAsStream(line)
                        .filter(word -> !word.isEmpty())
                        .mapToInt(DecodeCommand::id)
                        .toArray()));
        return ExitCode.OK;
    }

    private static int id(String word) {
        try {
            return Integer.parseInt(word);
        } catch (NumberFormatException e) {
            throw new Failure(
                    "bad_input",
                    "'%s' is not an id. Give whole numbers, with spaces or commas between.".formatted(word),
                    e);
        }
    }
}
