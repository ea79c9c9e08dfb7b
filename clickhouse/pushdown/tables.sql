-- name: sizes
SELECT database, name, coalesce(total_rows, 0) FROM system.tables WHERE has(?, database) AND engine NOT IN ('Distributed', 'View')

-- name: live_view
-- pg_clickhouse reads through this, since FINAL alone does not hide a deleted row under every driver.
CREATE OR REPLACE VIEW {{ident "ny_citibike" .View}} AS
SELECT {{join .Columns ", "}} FROM {{.From}} FINAL WHERE {{.Live}}
SETTINGS skip_unavailable_shards = 0

-- name: drop_view
DROP VIEW IF EXISTS {{ident "ny_citibike" .}}
