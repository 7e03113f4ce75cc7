package io.melisma.batch;

import io.melisma.pipeline.Batch;
import io.melisma.pipeline.Layout;
import io.melisma.pipeline.Origin;
import io.melisma.pipeline.Piece;
import io.melisma.pipeline.Rows;
import io.melisma.pipeline.TensorSpec;
import io.melisma.tensor.DType;
import io.melisma.tensor.Tensor;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Copies rows, once, from their pieces into the tensors of a batch. */
public final class Collator {
    private final Layout layout;
    private final List<TensorSpec> specs;

    public Collator(Layout layout) {
        this.layout = layout;
        this.specs = allTensors(layout);
    }

    /** The layout's tensors, and the two that every batch has. */
    public static List<TensorSpec> allTensors(Layout layout) {
        List<TensorSpec> specs = new ArrayList<>(layout.tensors());
        specs.add(TensorSpec.fixed(Batch.ORIGIN, DType.INT32));
        specs.add(TensorSpec.fixed(Batch.POSITION, DType.INT32));
        return List.copyOf(specs);
    }

    /** Row {@code i} of the batch is row {@code rows[i]} of {@code pieces[i]}. */
    public Batch collate(Piece[] pieces, int[] rows) {
        List<Origin> origins = new ArrayList<>();
        IdentityHashMap<Piece, Integer> seen = new IdentityHashMap<>(pieces.length);
        int[] firstOrigins = new int[pieces.length];
        int[] positions = new int[pieces.length];
        int[] extents = new int[layout.widestExtents().length];
        for (int i = 0; i < pieces.length; i++) {
            Integer first = seen.get(pieces[i]);
            if (first == null) {
                first = origins.size();
                seen.put(pieces[i], first);
                origins.addAll(pieces[i].origins());
                widen(extents, layout.extents(pieces[i]));
            }
            firstOrigins[i] = first;
            positions[i] = layout.position(pieces[i], rows[i]);
        }
        Map<String, Tensor> tensors = new LinkedHashMap<>();
        for (TensorSpec spec : specs) {
            if (spec.isPresent(extents)) {
                tensors.put(spec.name(), spec.allocate(pieces.length, extents));
            }
        }
        layout.fill(new Selection(pieces, rows, firstOrigins), tensors);
        Batch batch = new Batch(pieces[0].split(), pieces[0].epoch(), pieces.length, tensors, origins);
        batch.tensor(Batch.ORIGIN).put(0, firstOrigins, 0, pieces.length);
        batch.tensor(Batch.POSITION).put(0, positions, 0, pieces.length);
        return batch;
    }

    static void widen(int[] extents, int[] other) {
        for (int slot = 0; slot < extents.length; slot++) {
            extents[slot] = Math.max(extents[slot], other[slot]);
        }
    }

    private static final class Selection implements Rows {
        private final Piece[] pieces;
        private final int[] rows;
        private final int[] firstOrigins;

        Selection(Piece[] pieces, int[] rows, int[] firstOrigins) {
            this.pieces = pieces;
            this.rows = rows;
            this.firstOrigins = firstOrigins;
        }

        @Override
        public int count() {
            return pieces.length;
        }

        @Override
        public Piece piece(int index) {
            return pieces[index];
        }

        @Override
        public int row(int index) {
            return rows[index];
        }

        @Override
        public int firstOrigin(int index) {
            return firstOrigins[index];
        }
    }
}
