package io.melisma.cli;

import io.melisma.config.PipelineSettings;
import io.melisma.error.UsageFailure;
import io.melisma.partition.Job;
import io.melisma.partition.Plan;
import java.nio.file.Path;
import java.util.List;

/** Loads a pipeline for a command that cannot wait for its vocabulary. */
final class Vocabularies {
    private Vocabularies() {}

    static Plan<?> load(PipelineSettings pipeline) {
        requireFiles(pipeline);
        return pipeline.load();
    }

    static Job loadJob(PipelineSettings pipeline) {
        requireFiles(pipeline);
        return pipeline.loadJob();
    }

    private static void requireFiles(PipelineSettings pipeline) {
        List<Path> missing = pipeline.kind().missingFiles();
        if (!missing.isEmpty()) {
            throw new UsageFailure(
                    "file_not_found",
                    "Pipeline %s needs %s, which does not exist. Correct the path, or make it with `melisma vocab fit %1$s FILE...`."
                            .formatted(pipeline.name(), missing.get(0)));
        }
    }
}
