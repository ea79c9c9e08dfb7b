-- Tables as PeerDB makes them: no Nullable, clock nanoseconds as versions, and FINAL keeps deleted rows.
-- stations lacks short_name, as if that had been excluded from the mirror.
CREATE TABLE ny_citibike.stations (
    station_key Int64, station_id String, name String, lat Float64, lon Float64, capacity Int32, region_id String, geom String,
    _peerdb_synced_at DateTime64(9) DEFAULT now64(), _peerdb_is_deleted Int8, _peerdb_version Int64)
ENGINE = ReplacingMergeTree(_peerdb_version) ORDER BY station_key;
CREATE TABLE ny_citibike.station_status (
    status_id Int64, station_key Int64, polled_at DateTime64(6), last_reported DateTime64(6), num_bikes_available Int32,
    num_ebikes_available Int32, num_docks_available Int32, num_bikes_disabled Int32, num_docks_disabled Int32,
    is_installed Bool, is_renting Bool, is_returning Bool,
    _peerdb_synced_at DateTime64(9) DEFAULT now64(), _peerdb_is_deleted Int8, _peerdb_version Int64)
ENGINE = ReplacingMergeTree(_peerdb_version) ORDER BY status_id;
CREATE TABLE ny_citibike.sim_trips (
    trip_id Int64, started_at DateTime64(6), ended_at DateTime64(6), start_station_key Int64, end_station_key Int64,
    duration_s Int32, meters Int32, rideable_type String, member_casual String, source String,
    _peerdb_synced_at DateTime64(9) DEFAULT now64(), _peerdb_is_deleted Int8, _peerdb_version Int64)
ENGINE = ReplacingMergeTree(_peerdb_version) ORDER BY trip_id;
SYSTEM STOP MERGES ny_citibike.stations;
INSERT INTO ny_citibike.stations (station_key, station_id, name, lat, lon, capacity, _peerdb_version)
VALUES (1, 'a', 'North', 40.75, -73.99, 20, 0), (2, 'b', 'Old name', 40.74, -73.99, 30, 0), (3, 'c', 'Closed', 40.73, -73.99, 40, 0);
INSERT INTO ny_citibike.stations (station_key, station_id, name, lat, lon, capacity, _peerdb_is_deleted, _peerdb_version)
VALUES (2, 'b', 'South', 40.74, -73.99, 30, 0, 1767268800000000001), (3, '', '', 0, 0, 0, 1, 1767268800000000002);
INSERT INTO ny_citibike.station_status (status_id, station_key, polled_at, num_bikes_available, is_renting, _peerdb_is_deleted, _peerdb_version)
VALUES (1, 1, toDateTime(1767268800), 4, true, 0, 0), (2, 2, toDateTime(1767268800), 5, false, 0, 0), (3, 1, toDateTime(1767268860), 9, true, 1, 1767268900000000000);
