-- name: stations
SELECT short_name, station_key FROM ny_citibike.stations WHERE short_name <> '' ORDER BY station_key

-- name: stage
-- Not LIKE trip_history, which would hold a lock that keeps new partitions waiting.
CREATE TEMP TABLE stage (
    started_at timestamptz, ended_at timestamptz, duration_s integer, birth_year smallint, gender smallint,
    start_lat float8, start_lng float8, end_lat float8, end_lng float8,
    start_station_key bigint, end_station_key bigint,
    ride_id text COLLATE "C", start_station_id text, end_station_id text,
    start_station_name text, end_station_name text, rideable_type text, member_casual text, bike_id text
) ON COMMIT DROP

-- name: has_partition
SELECT to_regclass($1) IS NOT NULL

-- name: partition
CREATE TABLE {{.Name}} PARTITION OF ny_citibike.trip_history FOR VALUES FROM ({{literal .From}}) TO ({{literal .To}});
ALTER TABLE {{.Name}} REPLICA IDENTITY FULL

-- name: plan
-- A partition that looks empty invites a nested loop, which would scan it again for each new row.
SELECT set_config('enable_nestloop', $1, true), set_config('work_mem', '128MB', true)

-- name: merge
-- Rows go in key order, which fills the index page by page. A trip is there already if its ride_id
-- is, with the same start, or with that start as a spreadsheet cuts it: to the minute or the second.
INSERT INTO ny_citibike.trip_history (
    started_at, ended_at, duration_s, birth_year, gender, start_lat, start_lng, end_lat, end_lng,
    start_station_key, end_station_key, ride_id, start_station_id, end_station_id,
    start_station_name, end_station_name, rideable_type, member_casual, bike_id)
SELECT DISTINCT ON (s.ride_id, s.started_at) s.*
FROM pg_temp.stage s
WHERE NOT EXISTS (
    SELECT FROM ny_citibike.trip_history t
    WHERE t.started_at >= $1 AND t.started_at < $2 AND t.ride_id = s.ride_id
      AND (t.started_at = s.started_at
           OR least(t.started_at, s.started_at) IN (
               date_trunc('minute', greatest(t.started_at, s.started_at)),
               date_trunc('second', greatest(t.started_at, s.started_at)))))
ORDER BY s.ride_id, s.started_at, s.ctid
