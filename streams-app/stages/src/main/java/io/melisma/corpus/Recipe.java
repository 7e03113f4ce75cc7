package io.melisma.corpus;

import io.melisma.batch.BlockBatches;
import io.melisma.batch.Pool;
import io.melisma.pipeline.Example;
import io.melisma.pipeline.Piece;
import io.melisma.random.Draws;
import java.util.List;

/** How a feed makes batches of examples. */
public interface Recipe {
    /** An example that gives no rows may raise a {@code Rejection}. */
    List<Piece> sample(Example example, int epoch);

    BlockBatches arrange(List<Piece> pieces, Draws draws, long mostRows);

    Pool.Shuffle shuffle();
}
