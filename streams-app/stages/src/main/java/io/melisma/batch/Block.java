package io.melisma.batch;

import io.melisma.pipeline.Origin;
import io.melisma.pipeline.OriginTable;
import io.melisma.pipeline.Piece;
import io.melisma.pipeline.Rows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * References to the oldest rows of a lane, which are put in order and cut into batches. No token is moved meanwhile.
 * Shuffled rows visit their pieces at random, so what is needed of each piece is first copied into flat arrays.
 */
final class Block {
    private final Pooled[] pooled;
    /** Decoded as batches first need them, while their bytes are in the processor's cache. */
    private final @Nullable Piece[] pieces;

    private final int[] tokens;
    private final int[] originBytes;
    private final int slots;
    private final int[] extents;
    /** By piece, where its origins start in the table, and then the table's size. */
    private final int[] originStarts;

    /** Null where few pieces are in several batches. Then no piece stays decoded, which spares the collector. */
    private final @Nullable OriginTable origins;
    /** By piece: how many origins the block's batches had listed before its own were last listed. */
    private final int[] listedAt;

    private int listed;
    private int[] pieceOf;
    private int[] rowOf;

    Block(Collection<Pooled> lane, int rows) {
        pooled = lane.toArray(Pooled[]::new);
        pieces = new Piece[pooled.length];
        tokens = new int[pooled.length];
        originBytes = new int[pooled.length];
        slots = pooled[0].extents.length;
        extents = new int[pooled.length * slots];
        originStarts = new int[pooled.length + 1];
        listedAt = new int[pooled.length];
        Arrays.fill(listedAt, -1);
        pieceOf = new int[rows];
        rowOf = new int[rows];
        for (int piece = 0, at = 0; at < rows; piece++) {
            flatten(piece);
            int count = Math.min(pooled[piece].waiting(), rows - at);
            for (int row = pooled[piece].sent, end = at + count; at < end; at++) {
                pieceOf[at] = piece;
                rowOf[at] = row++;
            }
        }
        origins = rows > 2 * pooled.length
                ? new OriginTable(Arrays.stream(originStarts).max().orElseThrow())
                : null;
    }

    /** The rows of all these blocks, each block's in their order and spread evenly over the whole. */
    static Block interleave(List<Block> blocks) {
        List<Pooled> all =
                blocks.stream().flatMap(block -> Stream.of(block.pooled)).toList();
        int[] firstRows = new int[all.size() + 1];
        for (int piece = 0; piece < all.size(); piece++) {
            firstRows[piece + 1] = firstRows[piece] + all.get(piece).waiting();
        }
        long[] order = new long[blocks.stream().mapToInt(Block::size).sum()];
        int at = 0;
        int firstPiece = 0;
        for (Block block : blocks) {
            for (int i = 0; i < block.size(); i++) {
                long due = (long) ((i + 0.5) / block.size() * Integer.MAX_VALUE);
                order[at++] = due << Integer.SIZE | (firstRows[firstPiece + block.pieceOf[i]] + block.rowOf[i]);
            }
            firstPiece += block.pooled.length;
        }
        Block whole = new Block(all, firstRows[all.size()]);
        whole.reorder(LongStream.of(order)
                .sorted()
                .mapToInt(dueAndRow -> (int) dueAndRow)
                .toArray());
        return whole;
    }

    private void flatten(int piece) {
        Pooled one = pooled[piece];
        tokens[piece] = one.tokens;
        originBytes[piece] = one.originBytes;
        System.arraycopy(one.extents, 0, extents, piece * slots, slots);
        originStarts[piece + 1] = originStarts[piece] + one.origins;
    }

    int size() {
        return pieceOf.length;
    }

    Pooled pooled(int index) {
        return pooled[pieceOf[index]];
    }

    int row(int index) {
        return rowOf[index];
    }

    void reorder(int[] order) {
        int[] newPieces = new int[order.length];
        int[] newRows = new int[order.length];
        for (int i = 0; i < order.length; i++) {
            newPieces[i] = pieceOf[order[i]];
            newRows[i] = rowOf[order[i]];
        }
        pieceOf = newPieces;
        rowOf = newRows;
    }

    /** A stable sort, so that rows of one length stay shuffled. */
    void sortByLength() {
        reorder(IntStream.range(0, size())
                .mapToLong(row -> (long) tokens[pieceOf[row]] << Integer.SIZE | row)
                .sorted()
                .mapToInt(lengthAndRow -> (int) lengthAndRow)
                .toArray());
    }

    /** Where each batch starts, and then where the last one ends. Each is as long as the budget allows. */
    int[] cuts(Budget budget) {
        IntStream.Builder cuts = IntStream.builder().add(0);
        int[] countedAt = new int[pieces.length];
        Arrays.fill(countedAt, -1);
        long largestOrigin = Arrays.stream(originBytes).max().orElseThrow();
        for (int start = 0; start < pieceOf.length; ) {
            start = endOfBatch(start, budget, largestOrigin, countedAt);
            cuts.add(start);
        }
        return cuts.build().toArray();
    }

    /** Whether the batch that runs from {@code start} to the end has no room for another row. */
    boolean isFullFrom(int start, Budget budget) {
        int[] reach = new int[slots];
        long bytes = 0;
        for (int piece : Arrays.stream(pieceOf, start, size()).distinct().toArray()) {
            widen(reach, piece);
            bytes += originBytes[piece];
        }
        return !budget.room(reach).holds(size() - start + 1, bytes);
    }

    private int endOfBatch(int start, Budget budget, long largestOrigin, int[] countedAt) {
        int[] reach = new int[slots];
        widen(reach, pieceOf[start]);
        Budget.Room room = budget.room(reach);
        if (slots == 0 && room.holds(room.rows(), room.rows() * largestOrigin)) {
            return Math.min(pieceOf.length, start + room.rows());
        }
        long bytes = 0;
        int end = start;
        while (end < pieceOf.length) {
            int piece = pieceOf[end];
            bytes += countedAt[piece] == start ? 0 : originBytes[piece];
            countedAt[piece] = start;
            if (widen(reach, piece)) {
                room = budget.room(reach);
            }
            if (end > start && !room.holds(end - start + 1, bytes)) {
                break;
            }
            end++;
        }
        return end;
    }

    /** Says whether anything grew. */
    private boolean widen(int[] reach, int piece) {
        boolean grew = false;
        for (int slot = 0; slot < slots; slot++) {
            grew |= reach[slot] < extents[piece * slots + slot];
            reach[slot] = Math.max(reach[slot], extents[piece * slots + slot]);
        }
        return grew;
    }

    Collated collate(int start, int end, Collator collator) {
        Piece[] selected = new Piece[end - start];
        int[] firstOrigins = new int[end - start];
        int[] distinct = new int[end - start];
        int count = 0;
        if (listed > Integer.MAX_VALUE / 2) { // A feed may ask for one block's batches without end.
            Arrays.fill(listedAt, -1);
            listed = 0;
        }
        int first = listed;

        for (int i = 0; i < selected.length; i++) {
            int piece = pieceOf[start + i];
            if (listedAt[piece] < first) {
                listedAt[piece] = listed;
                listed += originStarts[piece + 1] - originStarts[piece];
                distinct[count++] = piece;
            }
            firstOrigins[i] = listedAt[piece] - first;
        }
        int[] reach = new int[slots];
        for (int i = 0; i < count; i++) {
            widen(reach, distinct[i]);
        }
        for (int i = 0; i < selected.length; i++) {
            selected[i] = piece(pieceOf[start + i]);
        }
        return collator.collate(
                new Rows(selected, Arrays.copyOfRange(rowOf, start, end), firstOrigins),
                origins == null
                        ? release(distinct, count)
                        : origins.list(originNumbers(distinct, count, listed - first)),
                reach);
    }

    private int[] originNumbers(int[] distinct, int count, int total) {
        int[] numbers = new int[total];
        for (int i = 0, at = 0; i < count; i++) {
            for (int number = originStarts[distinct[i]]; number < originStarts[distinct[i] + 1]; number++) {
                numbers[at++] = number;
            }
        }
        return numbers;
    }

    /** Lets go of these pieces' objects, and returns their origins. */
    private List<Origin> release(int[] distinct, int count) {
        List<Origin> all = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            piece(distinct[i]).origins().forEach(all::add);
            pieces[distinct[i]] = null;
        }
        return all;
    }

    private Piece piece(int number) {
        Piece piece = pieces[number];
        if (piece == null) {
            piece = pooled[number].peek();
            pieces[number] = piece;
            for (int i = 0; origins != null && i < piece.origins().size(); i++) {
                origins.set(originStarts[number] + i, piece.origins().get(i));
            }
        }
        return piece;
    }
}
