package io.melisma.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

class SharedRocksMemoryTest {
    @Test
    void idleStoresDoNotMakeABusyOneFlushItsFewWrites(@TempDir Path folder) throws RocksDBException {
        RocksDB.loadLibrary();
        List<RocksDB> stores = new ArrayList<>();
        try (Options options =
                new Options().setCreateIfMissing(true).setTableFormatConfig(new BlockBasedTableConfig())) {
            new SharedRocksMemory().setConfig("corpus", options, Map.of());
            for (int number = 0; number < 24; number++) {
                RocksDB store =
                        RocksDB.open(options, folder.resolve("store-" + number).toString());
                stores.add(store);
                for (byte key = 0; key < 30; key++) {
                    store.put(new byte[] {key}, new byte[100_000]);
                }
                assertThat(store.getLongProperty("rocksdb.num-entries-active-mem-table"))
                        .isEqualTo(30);
            }
        } finally {
            stores.forEach(RocksDB::close);
        }
    }
}
