package io.melisma.partition;

import io.melisma.batch.Budget;
import io.melisma.batch.Collator;
import io.melisma.batch.Pool;
import io.melisma.input.Input;
import io.melisma.pipeline.Axis;
import io.melisma.pipeline.BatchKind;
import io.melisma.pipeline.Fingerprint;
import io.melisma.pipeline.Kind;
import io.melisma.pipeline.Pipeline;
import io.melisma.pipeline.Stage;
import io.melisma.pipeline.TensorSpec;
import io.melisma.status.Manifest;
import io.melisma.status.Provenance;
import io.melisma.status.StatusJson;
import io.melisma.status.UnicodeTables;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** A pipeline with its vocabularies loaded and its batches known to fit: all that can be checked without a broker. */
public record Plan<I extends Input>(
        String name, BatchKind<I> kind, Pipeline<I> pipeline, Rules rules, Budget budget, String fingerprint)
        implements Job {

    public static <I extends Input> Plan<I> load(String name, BatchKind<I> kind, Rules rules) {
        Pipeline<I> pipeline = kind.load(new Kind.Options(rules.seed(), rules.tensors()));
        try {
            Fingerprint fingerprint = new Fingerprint()
                    .add("kind", kind.name())
                    .add("tensors", rules.tensors().name());
            pipeline.describe(fingerprint);
            Budget budget = Budget.of(rules.batch(), pipeline.layout());
            return new Plan<>(name, kind, pipeline, rules, budget, fingerprint.finish());
        } catch (RuntimeException e) {
            pipeline.close();
            throw e;
        }
    }

    public Pool.Shuffle shuffle() {
        int rows = rules.batch().shuffle().orElse(pipeline.layout().defaults().shuffleRows());
        return new Pool.Shuffle(rows, rules.batch().shuffleBytes(), rules.seed());
    }

    @Override
    public Map<String, Object> details() {
        return pipeline.manifest();
    }

    @Override
    public Optional<String> prepare() {
        pipeline.prepare();
        return pipeline.device();
    }

    @Override
    public Optional<Stage.Documents> documents() {
        return pipeline.newStage().documents();
    }

    @Override
    public Worker open(int number, Partition.Stores stores, JobOutput output, Observer observer, long now) {
        return new Partition<>(this, number, stores, output, observer, now);
    }

    @Override
    public Map<String, Object> rowSettings() {
        Map<String, Object> settings = new LinkedHashMap<>(pipeline.rowSettings());
        settings.put(Manifest.SEED, rules.seed());
        // These decide where a document's windows end. Elsewhere, a limit only rejects a record.
        documents().ifPresent(documents -> {
            settings.put(
                    "docify.close_after",
                    documents.closeAfter().map(idle -> idle.toMillis() + "ms").orElse("none"));
            settings.put("batch.bytes", rules.batch().bytes());
            settings.put("limits.output_bytes", rules.limits().outputBytes());
            settings.put("limits.open_documents", rules.limits().openDocuments());
        });
        return settings;
    }

    @Override
    public Optional<UnicodeTables> unicode() {
        return pipeline.usesUnicodeTables() ? Optional.of(UnicodeTables.ofThisJava()) : Optional.empty();
    }

    @Override
    public Manifest manifest(String generation, Map<String, Integer> partitions, Provenance provenance) {
        Map<String, Object> details = new LinkedHashMap<>(pipeline.manifest());
        details.put(Manifest.SEED, rules.seed());
        details.put(Manifest.VALIDATION, rules.validation().share().doubleValue());
        return new Manifest(
                StatusJson.VERSION,
                name,
                kind.name(),
                fingerprint,
                generation,
                rules.tensors().name().toLowerCase(Locale.ROOT),
                partitions,
                tensorTypes(),
                provenance,
                details);
    }

    public List<Manifest.TensorType> tensorTypes() {
        return Collator.allTensors(pipeline.layout()).stream().map(Plan::type).toList();
    }

    private static Manifest.TensorType type(TensorSpec spec) {
        List<Object> shape = new ArrayList<>(List.of("B"));
        for (Axis axis : spec.axes()) {
            if (axis instanceof Axis.Fixed fixed) {
                shape.add(fixed.length());
            } else if (axis instanceof Axis.Varying varying) {
                shape.add(varying.name());
            }
        }
        return new Manifest.TensorType(spec.name(), spec.type().name(), shape);
    }

    @Override
    public void close() {
        pipeline.close();
    }
}
