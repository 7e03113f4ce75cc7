package io.melisma.cli;

import io.melisma.error.Failure;
import io.melisma.partition.Plan;
import io.melisma.pipeline.Batch;
import io.melisma.pipeline.Origin;
import io.melisma.pipeline.StampedBatch;
import io.melisma.tensor.Tensor;
import java.util.Locale;
import java.util.Objects;

/** For people: the shapes, then each row as words or notes under its origin. */
record TextFormat(Plan<?> plan, Terminal terminal, int maxRows) implements BatchFormat {
    private static final int LINE_WIDTH = 100;

    static void checkMeaning(Plan<?> plan, StampedBatch stamped) {
        if (!stamped.stamp().fingerprint().equals(plan.fingerprint())) {
            throw new Failure(
                    "changed_meaning",
                    ("The topic's batches have fingerprint %s, but these settings give %s, so their ids would be"
                                    + " misread. Use the settings that made them, or --format jsonl.")
                            .formatted(stamped.stamp().fingerprint(), plan.fingerprint()));
        }
    }

    @Override
    public void write(StampedBatch stamped) {
        checkMeaning(plan, stamped);
        Batch batch = stamped.batch();
        StringBuilder text = new StringBuilder("%s, %s, epoch %d: batch %d of partition %d, %s\n"
                .formatted(
                        stamped.stamp().pipeline(),
                        batch.split().label(),
                        batch.epoch(),
                        stamped.sequence(),
                        stamped.partition(),
                        Terminal.count(batch.rows(), "row")));
        int lineStart = text.length();
        for (Tensor tensor : batch.tensors().values()) {
            String shape = "  "
                    + tensor.toString()
                            .replace(tensor.type().name(), tensor.type().name().toLowerCase(Locale.ROOT));
            if (text.length() - lineStart + shape.length() > LINE_WIDTH) {
                lineStart = text.append('\n').length();
            }
            text.append(shape);
        }
        for (int row = 0; row < Math.min(maxRows, batch.rows()); row++) {
            Origin origin = batch.origin(row);
            text.append("\n  row %d, from %s at %d\n"
                    .formatted(row, Objects.requireNonNullElse(origin.source(), origin.id()), batch.position(row)));
            text.append("    ")
                    .append(plan.pipeline().show(batch, row).stripTrailing().replace("\n", "\n    "));
        }
        terminal.result(text.toString());
    }
}
