-- name: sizes
SELECT database, name, coalesce(total_rows, 0) FROM system.tables WHERE has(?, database) AND engine NOT IN ('Distributed', 'View')

-- name: gappy_arrays
SELECT groupArray(name) FROM system.columns WHERE database = ? AND table = ? AND type LIKE 'Array(%Nullable(%'

-- name: live_view
-- pg_clickhouse reads through this, since FINAL alone does not hide a deleted row under every driver.
-- Its binary driver (0.3.2) crashes Postgres on a NULL inside an array, so none may reach it.
CREATE OR REPLACE VIEW {{ident "ny_citibike" .View}} AS
SELECT {{range $i, $c := .Columns}}{{if $i}}, {{end}}{{$name := ident .Name}}
    {{- if .Gappy}}arrayResize({{$name}}, length({{$name}}) + throwIf(has({{$name}}, NULL),
        'pg_clickhouse cannot read a NULL inside an array. Use the local table, or set pushdown.via = "bridge"')) AS {{end}}{{$name}}
{{- end}}
FROM {{ident .Database .Table}} FINAL WHERE {{.Live}}
SETTINGS skip_unavailable_shards = 0

-- name: drop_view
DROP VIEW IF EXISTS {{ident "ny_citibike" .}}
