-- name: tables
SELECT schema_name, table_name FROM ny_citibike_ctl.mirror_tables ORDER BY added_at, table_name

-- name: add
INSERT INTO ny_citibike_ctl.mirror_tables (schema_name, table_name) VALUES ($1, $2)
ON CONFLICT (table_name) DO UPDATE SET schema_name = excluded.schema_name

-- name: resyncs
SELECT table_name, request::text FROM ny_citibike_ctl.mirror_resyncs

-- name: ask_resync
INSERT INTO ny_citibike_ctl.mirror_resyncs (table_name) SELECT DISTINCT unnest($1::text[])
ON CONFLICT (table_name) DO UPDATE SET request = excluded.request

-- name: end_resync
DELETE FROM ny_citibike_ctl.mirror_resyncs WHERE table_name = $1 AND request::text = $2
