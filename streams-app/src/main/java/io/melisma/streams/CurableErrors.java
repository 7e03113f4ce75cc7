package io.melisma.streams;

import java.util.List;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TransactionAbortableException;
import org.apache.kafka.common.errors.TransactionAbortedException;
import org.apache.kafka.streams.errors.TaskCorruptedException;
import org.apache.kafka.streams.errors.TaskMigratedException;

/** The failures that doing the work again can cure: timeouts, lost transactions and lost partitions. Any other is fatal. */
final class CurableErrors {
    private static final List<Class<?>> KINDS = List.of(
            RetriableException.class,
            CommitFailedException.class,
            InvalidPidMappingException.class,
            InvalidProducerEpochException.class,
            InvalidTxnStateException.class,
            OutOfOrderSequenceException.class,
            ProducerFencedException.class,
            TransactionAbortableException.class,
            TransactionAbortedException.class,
            TaskCorruptedException.class,
            TaskMigratedException.class);

    private CurableErrors() {}

    static boolean include(Throwable error) {
        Throwable cause = error.getCause();
        return KINDS.stream().anyMatch(kind -> kind.isInstance(error)) || (cause != null && include(cause));
    }
}
