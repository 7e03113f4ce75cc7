package io.melisma.client;

import io.melisma.stages.SplitRule;
import io.melisma.pipeline.Fingerprint;
import io.melisma.random.Draws;
import io.melisma.records.Input;
import io.melisma.records.Split;
import io.melisma.stages.CommonSettings;
import java.math.BigDecimal;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The records of some files with their splits decided, as {@code produce} sends them and {@code vocab fit} counts them. */
public record SpooledLoad(Spool spool, SplitRule rule, CommonSettings rules) {
    /** Whether the rule and the share would put records in this split, given enough of them. */
    public boolean expects(Split split) {
        BigDecimal share = rules.validation().share();
        return switch (rule) {
            case HASH, ORDERED -> share.compareTo(split == Split.TRAIN ? BigDecimal.ONE : BigDecimal.ZERO) != 0;
            case TRAIN -> split == Split.TRAIN;
            case VALIDATION -> split == Split.VALIDATION;
        };
    }

    /** Starts a hash of all that decides which records are sent, and in which order. Ask once. */
    public Fingerprint fingerprint() {
        return new Fingerprint()
                .add("records", spool.contentHash())
                .add("rule", rule.name())
                .add("share", rules.validation().share().toString())
                .add("seed", rules.seed());
    }

    /** Every record in the files' order. */
    public void forEach(BiConsumer<Input, Split> sink) {
        for (int item = 0; item < spool.items(); item++) {
            read(item, sink);
        }
    }

    /** The training records, in an order that depends on the seed and the epoch alone. */
    public void trainingEpoch(int epoch, Consumer<Input> sink) {
        for (int item : Draws.of(rules.seed(), "order", epoch).permutation(spool.items(), 0)) {
            read(item, only(Split.TRAIN, epoch, sink));
        }
    }

    public void validation(int epoch, Consumer<Input> sink) {
        forEach(only(Split.VALIDATION, epoch, sink));
    }

    private static BiConsumer<Input, Split> only(Split wanted, int epoch, Consumer<Input> sink) {
        return (input, split) -> {
            if (split == wanted) {
                sink.accept(input.withTags(input.tags().withEpoch(epoch)));
            }
        };
    }

    private void read(int item, BiConsumer<Input, Split> sink) {
        spool.read(item, stored -> {
            Input input = rule.apply(stored, item, spool.items(), rules.validation());
            sink.accept(input, rules.validation().of(input));
        });
    }
}
