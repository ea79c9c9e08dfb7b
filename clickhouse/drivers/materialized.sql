-- name: create
CREATE DATABASE ny_citibike_materialized UUID {{literal .UUID}}
ENGINE = MaterializedPostgreSQL({{literal .Address}}, {{literal .Database}}, {{literal .User}}, {{literal .Password}})
SETTINGS materialized_postgresql_tables_list = {{literal (join .Tables ",")}},
         materialized_postgresql_tables_list_with_schema = 1,
         materialized_postgresql_use_unique_replication_consumer_identifier = 1,
         materialized_postgresql_backoff_max_ms = 1000
COMMENT {{literal .Plan}}

-- name: drop
DROP DATABASE IF EXISTS ny_citibike_materialized SYNC

-- name: database
SELECT count() > 0, any(comment) FROM system.databases WHERE name = 'ny_citibike_materialized'

-- name: rows
SELECT CAST((groupArray(name), groupArray(toInt64(ifNull(total_rows, 0)))), 'Map(String, Int64)')
FROM system.tables WHERE database = 'ny_citibike_materialized'

-- name: readable
-- A table is listed from the start of its copy, but can be read only once that has succeeded.
SELECT count() FROM (SELECT * FROM {{.}} LIMIT 1)

-- name: zone
SELECT serverTimezone(),
       timezoneOffset(toDateTime('2020-01-01', serverTimezone())) = 0 AND timezoneOffset(toDateTime('2020-07-01', serverTimezone())) = 0
