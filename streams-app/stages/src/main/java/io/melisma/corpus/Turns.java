package io.melisma.corpus;

import io.melisma.status.FeedAnswer;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The order of an epoch's batches. Batch {@code n} of a partition with weight {@code w} is due at {@code (2n + 1) / w},
 * and the lower partition goes first. So the order needs no partition's count before that partition has run out.
 */
public final class Turns {
    private final List<Long> weights;
    private final PriorityQueue<Turn> due;

    public record Turn(int partition, long number) {}

    public Turns(List<Long> weights) {
        this.weights = weights;
        this.due = new PriorityQueue<>(Comparator.comparingDouble(this::time).thenComparingInt(Turn::partition));
        IntStream.range(0, weights.size())
                .filter(partition -> weights.get(partition) > 0)
                .forEach(partition -> due.add(new Turn(partition, 0)));
    }

    /** Empty at the end, and until a partition has planned further. */
    public Optional<Turn> next(IntFunction<FeedAnswer.Plan> plans) {
        for (Turn turn = due.peek(); turn != null; turn = due.peek()) {
            FeedAnswer.Plan plan = plans.apply(turn.partition());
            if (turn.number() < plan.batches()) {
                due.remove();
                due.add(new Turn(turn.partition(), turn.number() + 1));
                return Optional.of(turn);
            }
            if (!plan.complete()) {
                break;
            }
            due.remove();
        }
        return Optional.empty();
    }

    public boolean isOver() {
        return due.isEmpty();
    }

    private double time(Turn turn) {
        return (double) (2 * turn.number() + 1) / (double) weights.get(turn.partition());
    }
}
