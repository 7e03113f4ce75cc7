package io.melisma.cli;

import io.melisma.init.Addresses;
import io.melisma.stages.FileSettings;
import io.melisma.arguments.FileOptions;
import io.melisma.error.Failure;
import io.melisma.error.UsageFailure;
import io.melisma.files.ReadOptions;
import io.melisma.init.DataKind;
import io.melisma.init.InputSummary;
import io.melisma.init.SettingsTemplate;
import io.melisma.init.TuneCheck;
import io.melisma.terminal.Progress;
import io.melisma.terminal.Shell;
import io.melisma.terminal.Terminal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(name = "init", description = "Write a settings file for your own files, and print the next commands.")
final class InitCommand extends OwnDataCommand implements Callable<Integer> {
    @Override
    public Integer call() throws IOException {
        Terminal terminal = main.terminal();
        if (Files.exists(main.file(), LinkOption.NOFOLLOW_LINKS)) {
            throw new Failure(
                    "file_exists",
                    "%s exists, and is left as it is. Name a new file with -c FILE.".formatted(main.file()));
        }
        checkUsage();
        writeSettings(Addresses.USUAL, terminal).notices().forEach(terminal::notice);
        String name = pipelineName();
        terminal.result("Next:\n");
        if (!main.settings().pipeline(name).kind().missingFiles().isEmpty()) {
            terminal.result(command("vocab fit " + data()));
        }
        terminal.result(command("dev") + " &");
        terminal.result(command("produce " + data() + " --sync"));
        terminal.result(command("consume " + name + " --limit 1"));
        terminal.result("\n`dev` runs a local broker and the pipeline until you stop it, as with `kill %1`.");
        terminal.result("To see the rows first, without a broker, write `preview` for `produce` and leave out --sync.");
        terminal.result("Or write `up` for `init`, which does all but `consume` in one process.");
        return ExitCode.OK;
    }
}
