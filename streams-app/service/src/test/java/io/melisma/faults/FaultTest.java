package io.melisma.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.melisma.faults.Harness.Fault;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** The properties {@code melisma.faults} and {@code melisma.seed} make a longer run, or another. */
class FaultTest {
    private static final long SEED = Long.getLong("melisma.seed", 1);

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void onOneBroker() throws Exception {
        faultsLoseRepeatAndChangeNothing(1, EnumSet.complementOf(EnumSet.of(Fault.LEADER_CHANGE)));
    }

    @Test
    @Tag("slow")
    void onThreeBrokers() throws Exception {
        faultsLoseRepeatAndChangeNothing(3, EnumSet.allOf(Fault.class));
    }

    private void faultsLoseRepeatAndChangeNothing(int brokers, Set<Fault> kinds) throws Exception {
        List<Fault> faults = Stream.generate(() -> kinds)
                .flatMap(Set::stream)
                .limit(Integer.getInteger("melisma.faults", kinds.size()))
                .collect(Collectors.toCollection(ArrayList::new));
        Collections.shuffle(faults, new Random(SEED));

        try (Harness harness = new Harness(folder, SEED, brokers)) {
            Checker.Verdict verdict = harness.run("", 2, faults);

            System.out.printf("%d faults, seed %d: %s%n", faults.size(), SEED, verdict);
            harness.recoveries.forEach(FaultTest::report);
            assertThat(verdict.rows()).isGreaterThan(1_000);
            assertThat(verdict)
                    .isEqualTo(new Checker.Verdict(
                            verdict.rows(),
                            0,
                            0,
                            0,
                            0,
                            new Trainer.Verdict(verdict.feed().batches(), 0)));
            assertThat(verdict.feed().batches()).isGreaterThan(100);
        }
    }

    @Test
    void theCheckerFindsRepeatsWithoutExactlyOnce() throws Exception {
        try (Harness harness = new Harness(folder, SEED, 1)) {
            Checker.Verdict verdict = harness.run(
                    "processing.guarantee: at_least_once\ncommit.interval.ms: 600000", 1, List.of(Fault.KILL));

            System.out.printf("control, at least once: %s%n", verdict);
            assertThat(verdict.repeated()).isPositive();
            assertThat(verdict.badSequences()).isPositive();
        }
    }

    private static void report(Fault fault, List<Duration> recoveries) {
        List<Duration> sorted = recoveries.stream().sorted().toList();
        System.out.printf(
                "  %s: %d times, recovery median %.1f s, longest %.1f s%n",
                fault,
                sorted.size(),
                (double) sorted.get(sorted.size() / 2).toMillis() / 1e3,
                (double) sorted.get(sorted.size() - 1).toMillis() / 1e3);
    }
}
