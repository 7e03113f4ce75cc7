package io.melisma.djl;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import io.melisma.music.DeviceTable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * A table in an NDArray. A call is one upload, one lookup and one download, and leaves nothing behind on the device.
 * Everything is INT32, since an INT16 array aborts the JVM.
 */
final class DjlTable implements DeviceTable {
    private final String device;
    private final NDManager manager;
    private final NDArray table;
    private final int size;
    // At most one for each thread that has been in lookUp at the same time.
    private final Deque<ByteBuffer> idleBuffers = new ConcurrentLinkedDeque<>();

    /** Takes over the manager. */
    DjlTable(String device, NDManager manager, int[] entries) {
        this.device = device;
        this.manager = manager;
        this.table = manager.create(entries);
        this.size = entries.length;
    }

    @Override
    public String device() {
        return device;
    }

    @Override
    public void lookUp(int[] indices) {
        // On a GPU, one bad index would end every later call too.
        for (int index : indices) {
            Objects.checkIndex(index, size);
        }
        ByteBuffer upload = borrow(Math.multiplyExact(indices.length, Integer.BYTES));
        upload.asIntBuffer().put(indices);
        try (NDManager scope = manager.newSubManager()) {
            NDArray uploaded = scope.create(upload, new Shape(indices.length), DataType.INT32);
            // Without the scope, the result would belong to the table's manager and leak. The buffer is a view of
            // native memory that the scope frees.
            table.take(scope, uploaded).toByteBuffer(true).asIntBuffer().get(indices);
        } finally {
            idleBuffers.push(upload);
        }
    }

    private ByteBuffer borrow(int bytes) {
        ByteBuffer buffer = idleBuffers.poll();
        if (buffer == null || buffer.capacity() < bytes) {
            buffer = ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
        }
        return buffer.clear().limit(bytes);
    }

    @Override
    public void close() {
        manager.close();
        idleBuffers.clear();
    }
}
