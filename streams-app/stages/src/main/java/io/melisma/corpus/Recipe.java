package io.melisma.corpus;

import io.melisma.batch.BlockBatches;
import io.melisma.batch.Pool;
import io.melisma.batch.Pooled;
import io.melisma.pipeline.Example;
import io.melisma.pipeline.Piece;
import io.melisma.random.Draws;
import java.util.List;

/** How a feed makes batches of examples. */
public interface Recipe {
    /** An example that gives no rows may raise a {@code Rejection}. */
    List<Piece> sample(Example example, int epoch);

    /** The piece as it waits in a block. */
    Pooled pool(Piece piece);

    /** Each part has its pieces, and the most rows that it may give. */
    BlockBatches arrange(List<BlockBatches.Part> parts, Draws draws);

    /** How many rows of batches the piece fills. That is a fraction where rows are packed. */
    double rows(Piece piece);

    /** How many rows like the piece's a batch holds. */
    int rowsInBatch(Piece piece);

    Pool.Shuffle shuffle();
}
