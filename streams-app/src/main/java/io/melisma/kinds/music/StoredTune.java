package io.melisma.kinds.music;

import io.melisma.pipeline.Arrival;
import io.melisma.pipeline.Piece;
import io.melisma.tensor.DType;
import io.melisma.tensor.PackedInts;
import io.melisma.tensor.Tensor;
import java.util.stream.IntStream;

/**
 * A tune as a piece: its ids once, after the column shift and not transposed, and then for each row its position, its
 * shift in semitones, and whether it starts in drums. Pieces are stored, so a new array goes at the end.
 */
record StoredTune(Piece piece) {
    PackedInts tokens() {
        return piece.array(0);
    }

    int position(int row) {
        return piece.array(1).get(row);
    }

    int shift(int row) {
        return piece.array(2).get(row);
    }

    boolean startsInDrums(int row) {
        return piece.array(3).get(row) != 0;
    }

    static final class Builder {
        private final IntStream.Builder positions = IntStream.builder();
        private final IntStream.Builder shifts = IntStream.builder();
        private final IntStream.Builder drums = IntStream.builder();

        void addRow(int position, int shift, boolean startsInDrums) {
            positions.add(position);
            shifts.add(shift);
            drums.add(startsInDrums ? 1 : 0);
        }

        /** Takes over the bytes of {@code tokens}, which is flat. */
        Piece build(Arrival arrival, Tensor tokens) {
            PackedInts starts = pack(DType.INT32, positions);
            return arrival.piece(
                    starts.length(),
                    PackedInts.view(tokens.type(), tokens.data().array(), 0, tokens.size(0)),
                    starts,
                    pack(DType.INT8, shifts),
                    pack(DType.UINT8, drums));
        }

        private static PackedInts pack(DType type, IntStream.Builder builder) {
            int[] values = builder.build().toArray();
            return PackedInts.pack(type, values, values.length);
        }
    }
}
