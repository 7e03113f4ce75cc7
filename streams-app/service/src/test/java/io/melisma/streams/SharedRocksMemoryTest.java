package io.melisma.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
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
    void storesShareOneSmallCacheAndEachHasASmallWriteBuffer(@TempDir Path folder) throws RocksDBException {
        RocksDB.loadLibrary();
        try (Options one = configured();
                Options other = configured();
                RocksDB read = RocksDB.open(one, folder.resolve("read").toString());
                RocksDB idle = RocksDB.open(other, folder.resolve("idle").toString())) {
            for (int key = 0; key < 500; key++) {
                read.put(Integer.toString(key).getBytes(UTF_8), new byte[4000]);
            }
            read.compactRange();
            for (int key = 0; key < 500; key++) {
                assertThat(read.get(Integer.toString(key).getBytes(UTF_8))).hasSize(4000);
            }

            assertThat(idle.getLongProperty("rocksdb.block-cache-usage")).isGreaterThan(2_000_000);
            assertThat(idle.getLongProperty("rocksdb.block-cache-capacity")).isEqualTo(8 << 20);
            assertThat(one.writeBufferSize()).isEqualTo(4 << 20);
        }
    }

    @Test
    void idleStoresDoNotMakeABusyOneFlushItsFewWrites(@TempDir Path folder) throws RocksDBException {
        RocksDB.loadLibrary();
        List<RocksDB> stores = new ArrayList<>();
        try (Options options = configured()) {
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

    private static Options configured() {
        Options options = new Options().setCreateIfMissing(true).setTableFormatConfig(new BlockBasedTableConfig());
        new SharedRocksMemory().setConfig("corpus", options, Map.of());
        return options;
    }
}
