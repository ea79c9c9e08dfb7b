-- 30 stations, two days of their status around a change of New York's clocks, and 3,000 trips.
INSERT INTO ny_citibike.stations (station_key, station_id, name, lat, lon, capacity, geom)
SELECT k, 'id' || k, (ARRAY['Broadway ', 'Église ', '東京 '])[k % 3 + 1] || k, lat, -74, 20 + k, ST_SetSRID(ST_MakePoint(-74, lat), 4326)
FROM generate_series(1, 30) AS k, LATERAL (SELECT 40.7 + k / 1000.0) AS place (lat);

INSERT INTO ny_citibike.station_status (station_key, polled_at, num_bikes_available, num_ebikes_available, num_docks_available, is_installed, is_renting)
SELECT k, timestamptz '2024-11-02 00:00Z' + n * interval '30 minutes', (k * 7 + n * n) % (k + 3), nullif((k + n) % 3, 2), (k + n) % 11, true, k <> 4
FROM generate_series(0, 95) AS n, generate_series(1, 30) AS k;

INSERT INTO ny_citibike.sim_trips (started_at, ended_at, start_station_key, end_station_key, duration_s, meters, rideable_type, member_casual, source)
SELECT at, at + seconds * interval '1 second', n * n % 29 + 1, n % 13 + 1, seconds, 300 + n * 53 % 4000,
       CASE WHEN n % 2 = 0 THEN 'classic_bike' ELSE 'electric_bike' END, CASE WHEN n % 5 = 0 THEN 'casual' ELSE 'member' END, 'modelled'
FROM generate_series(1, 3000) AS n, LATERAL (SELECT timestamptz '2024-11-02 00:00Z' + n * interval '57 seconds', 120 + n * 37 % 1500) AS trip (at, seconds);

CREATE TABLE ny_citibike.trip_history_suite PARTITION OF ny_citibike.trip_history DEFAULT;
INSERT INTO ny_citibike.trip_history (ride_id, started_at, duration_s, start_station_name, end_station_name, rideable_type, member_casual)
SELECT 'ride' || trip_id, started_at, duration_s - 130, 'Église ' || start_station_key, 'Broadway ' || nullif(end_station_key, 1),
       nullif(rideable_type, 'classic_bike'), member_casual
FROM ny_citibike.sim_trips WHERE trip_id % 3 = 0;
