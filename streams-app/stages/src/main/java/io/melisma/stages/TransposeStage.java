package io.melisma.stages;

import java.util.function.Consumer;

/** Transposes each batch in place, on the JVM or on a device. */
final class TransposeStage<T> extends InnerStage<T, T> {
    private final Consumer<T> transpose;

    TransposeStage(ChainState state, Consumer<T> transpose, Stage<T> next) {
        super(state, next);
        this.transpose = transpose;
    }

    @Override
    public void accept(T item) {
        transpose.accept(item);
        next.accept(item);
    }
}
