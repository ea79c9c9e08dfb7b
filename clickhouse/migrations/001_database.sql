CREATE DATABASE IF NOT EXISTS ny_citibike;

CREATE TABLE IF NOT EXISTS ny_citibike._migrations (
    version    UInt32,
    applied_at DateTime('UTC') DEFAULT now()
) ENGINE = ReplacingMergeTree ORDER BY version;
