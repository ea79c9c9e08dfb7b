CREATE DATABASE ny_citibike;
CREATE TABLE ny_citibike.gbfs_status (polled_at DateTime, station_id String, num_bikes_available UInt16) ENGINE = MergeTree ORDER BY (polled_at, station_id);
CREATE TABLE ny_citibike.gbfs_stations (station_id String, name String) ENGINE = MergeTree ORDER BY station_id;
CREATE MATERIALIZED VIEW ny_citibike.gbfs_pull REFRESH EVERY 1 MINUTE APPEND TO ny_citibike.gbfs_status
AS SELECT now() AS polled_at, 'a' AS station_id, 4 AS num_bikes_available;
CREATE MATERIALIZED VIEW ny_citibike.gbfs_stations_pull REFRESH EVERY 1 HOUR TO ny_citibike.gbfs_stations
AS SELECT 'a' AS station_id, 'North' AS name;
SYSTEM START VIEWS;
