package io.melisma.init;

import com.fasterxml.jackson.databind.node.TextNode;
import io.melisma.status.Manifest.TensorType;
import io.melisma.terminal.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** The text of a first Python program, which reads a pipeline's corpus from any folder. */
public final class ReaderTemplate {
    private ReaderTemplate() {}

    public static String python(Path settings, String pipeline, List<TensorType> tensors) {
        // A JSON string is a Python string too.
        return """
                from melisma import TensorStream

                stream = TensorStream.from_config(%s, "%s")  # or split="validation"
                for epoch in range(3):
                    stream.set_epoch(epoch)
                    for batch in stream:
                %s        ...
                    print(f"epoch {epoch}: {len(stream)} batches")
                """.formatted(
                        TextNode.valueOf(settings.toAbsolutePath().normalize().toString()),
                        pipeline,
                        tensors.stream()
                                .map(tensor ->
                                        "        # batch[\"%s\"]: %s %s\n".formatted(tensor.name(), tensor.dtype(), tensor.shape()))
                                .collect(Collectors.joining()));
    }

    /** The shell command that installs the client of this installation. */
    public static String install() {
        Path client = Path.of(System.getProperty("melisma.root", ""), "python").toAbsolutePath().normalize();
        return Shell.join(List.of("pip", "install", (Files.isDirectory(client) ? client : "./python") + "[torch]"));
    }
}
