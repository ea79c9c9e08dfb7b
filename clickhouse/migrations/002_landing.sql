-- The landing tables live on the one node that clickhouse.url names, also in a cluster, so that the
-- feed is pulled once.
CREATE TABLE IF NOT EXISTS ny_citibike.gbfs_status (
    polled_at            DateTime('UTC') CODEC(Delta, ZSTD),
    station_id           LowCardinality(String),
    last_reported        Nullable(DateTime('UTC')) CODEC(ZSTD),
    num_bikes_available  Nullable(Int32) CODEC(T64, ZSTD),
    num_ebikes_available Nullable(Int32) CODEC(T64, ZSTD),
    num_docks_available  Nullable(Int32) CODEC(T64, ZSTD),
    num_bikes_disabled   Nullable(Int32) CODEC(T64, ZSTD),
    num_docks_disabled   Nullable(Int32) CODEC(T64, ZSTD),
    is_installed         Nullable(Bool),
    is_renting           Nullable(Bool),
    is_returning         Nullable(Bool),
    _left_out            UInt32 DEFAULT 0 COMMENT 'Rows of this file that had no usable id',
    _out_of_order        Bool DEFAULT false COMMENT 'A newer snapshot had landed before this one',
    INDEX out_of_order _out_of_order TYPE minmax GRANULARITY 8
) ENGINE = ReplacingMergeTree
PARTITION BY toDate(polled_at)
ORDER BY (polled_at, station_id);

CREATE TABLE IF NOT EXISTS ny_citibike.gbfs_stations (
    station_id String,
    name       Nullable(String),
    short_name Nullable(String),
    lat        Nullable(Float64),
    lon        Nullable(Float64),
    capacity   Nullable(Int32),
    region_id  Nullable(String),
    _left_out  UInt32 DEFAULT 0 COMMENT 'Rows of this file that had no usable id'
) ENGINE = ReplacingMergeTree
ORDER BY station_id;
