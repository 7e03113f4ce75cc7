package io.melisma.streams;

import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.IndexType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;

/**
 * Gives all RocksDB stores of the process one cache, and each a small buffer for writes; each would otherwise take about
 * 100 MiB. The cache is small, since an epoch reads each example once and the operating system caches the files.
 */
public final class SharedRocksMemory implements RocksDBConfigSetter {
    private static final long CACHE_BYTES = 8L << 20;
    /** Under one budget for all, idle stores would keep it full, and a busy one would make a file of every few writes. */
    private static final long WRITE_BYTES = 4L << 20;
    /** In this share of the cache, indexes and filters outlast values. */
    private static final double INDEX_SHARE = 0.8;

    /** Made on first use, by when RocksDB has loaded its natives, and never closed. */
    private static final class Shared {
        static final Cache CACHE =
                new LRUCache(CACHE_BYTES, /* numShardBits= */ -1, /* strictCapacityLimit= */ false, INDEX_SHARE);

        private Shared() {}
    }

    @Override
    public void setConfig(String storeName, Options options, Map<String, Object> configs) {
        BlockBasedTableConfig table = (BlockBasedTableConfig) options.tableFormatConfig();
        table.setBlockCache(Shared.CACHE).setCacheIndexAndFilterBlocks(true);
        // A large corpus's indexes and filters outgrow the cache. A miss then reads only 4 kB of one.
        table.setIndexType(IndexType.kTwoLevelIndexSearch).setPartitionFilters(true);
        options.setTableFormatConfig(table).setWriteBufferSize(WRITE_BYTES);
    }

    @Override
    public void close(String storeName, Options options) {}
}
