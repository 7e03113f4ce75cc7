package io.melisma.loading;

import io.melisma.client.ResumableSender;
import io.melisma.client.SpooledLoad;
import io.melisma.error.Failure;
import io.melisma.pipeline.Fingerprint;
import io.melisma.records.Input;
import io.melisma.records.Tags;
import io.melisma.status.CorpusEdit;
import io.melisma.terminal.Progress;
import io.melisma.terminal.Terminal;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Sends a load, once or once an epoch. Whatever stops it, it says that the same command goes on from there.
 *
 * @param dataset for every record, in place of its own
 * @param sync whether the load is all that its dataset is to hold
 */
public record Upload(
        SpooledLoad load,
        Optional<Epochs> epochs,
        Optional<String> dataset,
        boolean sync,
        long records,
        Terminal terminal) {
    private static final String CONTINUE =
            "Run the same command again: it goes on where this one stopped, and sends nothing twice.";

    /** The same for the same records in the same order, wherever the files lie. */
    public String id() {
        Fingerprint fingerprint = load.fingerprint();
        dataset.ifPresent(name -> fingerprint.add("dataset", name));
        if (sync) {
            fingerprint.add("sync", "true");
        }
        return fingerprint
                .add(
                        "epochs",
                        epochs.map(range -> range.first() + ".." + range.last()).orElse(""))
                .finish();
    }

    /** Returns the id of the flush that ends the load, if one was sent. */
    public Optional<String> send(ResumableSender sender) {
        CompletableFuture<Void> stop = terminal.stopRequests().get();
        Optional<String> flush = Optional.empty();
        try (Progress progress = Progress.of(terminal, "Sending", records)) {
            Consumer<Input> sink = input -> {
                if (stop.isDone()) {
                    sender.pause();
                    throw new Failure(Terminal.INTERRUPTED, "The load was interrupted.");
                }
                sender.send(dataset.map(name -> input.withTags(input.tags().withDataset(name)))
                        .orElse(input));
                progress.step();
            };
            if (epochs.isPresent()) {
                load.validation(epochs.get().first(), sink);
                for (int epoch = epochs.get().first(); epoch <= epochs.get().last(); epoch++) {
                    load.trainingEpoch(epoch, sink);
                    flush = sender.flush(epoch);
                }
            } else if (sync) {
                String synced = dataset.orElse(Tags.DEFAULT_DATASET);
                sender.edit(CorpusEdit.sync(CorpusEdit.Action.BEGIN_SYNC, synced, sender.load()));
                load.forEach((input, split) -> sink.accept(input));
                flush = sender.edit(CorpusEdit.sync(CorpusEdit.Action.END_SYNC, synced, sender.load()));
            } else {
                load.forEach((input, split) -> sink.accept(input));
            }
            sender.complete();
        } catch (RuntimeException e) {
            terminal.notice(CONTINUE);
            throw e;
        } finally {
            // From here on, a signal ends the process at once.
            stop.complete(null);
        }
        if (sender.passedOver() > 0) {
            terminal.result("An interrupted run had sent the first %s already."
                    .formatted(Terminal.count(sender.passedOver(), "record")));
        }
        return flush;
    }
}
