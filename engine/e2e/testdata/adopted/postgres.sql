-- A deployment as someone builds it by hand: no control schema, no unique key on station_status.
CREATE EXTENSION postgis;
CREATE EXTENSION pg_cron;
CREATE SCHEMA ny_citibike;
CREATE TABLE ny_citibike.stations (
    station_key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, station_id text NOT NULL UNIQUE, name text NOT NULL,
    short_name text, lat double precision, lon double precision, capacity integer, region_id text, geom geometry(Point, 4326));
CREATE TABLE ny_citibike.station_status (
    status_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, station_key bigint NOT NULL, polled_at timestamptz NOT NULL,
    last_reported timestamptz, num_bikes_available integer, num_ebikes_available integer, num_docks_available integer,
    num_bikes_disabled integer, num_docks_disabled integer, is_installed boolean, is_renting boolean, is_returning boolean);
CREATE INDEX ON ny_citibike.station_status (polled_at);
CREATE PUBLICATION ny_citibike_pub FOR TABLE ny_citibike.stations, ny_citibike.station_status;
CREATE PROCEDURE ny_citibike.sync_from_clickhouse() LANGUAGE sql AS 'SELECT 1';
SELECT cron.schedule('ny_citibike-sync', '*/2 * * * *', 'CALL ny_citibike.sync_from_clickhouse()');

INSERT INTO ny_citibike.stations (station_id, name, lat, lon, capacity, geom)
VALUES ('a', 'North', 40.75, -73.99, 20, ST_Point(-73.99, 40.75, 4326)), ('b', 'South', 40.74, -73.99, 30, ST_Point(-73.99, 40.74, 4326));
INSERT INTO ny_citibike.station_status (station_key, polled_at, num_bikes_available, is_renting)
VALUES (1, '2026-01-01 12:00Z', 4, true), (2, '2026-01-01 12:00Z', 5, false);
