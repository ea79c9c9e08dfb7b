-- name: create
CREATE MATERIALIZED VIEW IF NOT EXISTS {{ident "ny_citibike" .Name}}
REFRESH EVERY {{.Seconds}} SECOND SETTINGS refresh_retries = 0 {{if .Append}}APPEND{{end}}
TO {{ident "ny_citibike" .Table}} AS
{{.Query}}

-- name: modify_query
ALTER TABLE {{ident "ny_citibike" .Name}} MODIFY QUERY
{{.Query}}

-- name: modify_refresh
ALTER TABLE {{ident "ny_citibike" .Name}}
MODIFY REFRESH EVERY {{.Seconds}} SECOND SETTINGS refresh_retries = 0 {{if .Append}}APPEND{{end}}

-- name: start
SYSTEM START VIEW {{ident "ny_citibike" .}}

-- name: stop
SYSTEM STOP VIEW {{ident "ny_citibike" .}}

-- name: refresh
SYSTEM REFRESH VIEW {{ident "ny_citibike" .}}

-- name: wait
SYSTEM WAIT VIEW {{ident "ny_citibike" .}}

-- name: read
SELECT view, toString(status), exception,
       toInt64(ifNull(toUnixTimestamp(last_refresh_time), 0)),
       toInt64(ifNull(toUnixTimestamp(last_success_time), 0)),
       toInt64(ifNull(toUnixTimestamp(next_refresh_time), 0)),
       toInt64(ifNull(last_success_duration_ms, 0)),
       toInt64(ifNull(written_rows, 0)),
       toUnixTimestamp64Milli(now64(3))
FROM system.view_refreshes
WHERE database = 'ny_citibike' AND view IN ('gbfs_stations_pull', 'gbfs_pull')

-- name: epoch
-- A server draws a new id for its system tables at every start, and clickhouse-local one for their
-- database. now() - uptime() would not do: it wavers by a second, and jumps when a laptop sleeps.
SELECT concat(
    toString(ifNull((SELECT any(uuid) FROM system.databases WHERE name = 'system'), toUUID('00000000-0000-0000-0000-000000000000'))),
    toString(any(uuid)))
FROM system.tables WHERE database = 'system' AND name = 'one'

-- name: has_stations
SELECT count() > 0 FROM ny_citibike.gbfs_stations

-- name: newest
SELECT toInt64(toUnixTimestamp(max(polled_at))), toInt64(toUnixTimestamp(now())) FROM ny_citibike.gbfs_status

-- name: left_out
SELECT toInt64(ifNull((SELECT max(_left_out) FROM ny_citibike.gbfs_stations), 0)), toInt64(max(_left_out))
FROM ny_citibike.gbfs_status WHERE polled_at = toDateTime({newest:UInt32})
