-- name: begin
BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
{{if .}}SET TRANSACTION SNAPSHOT {{literal .}};{{end}}
SAVEPOINT unlocked

-- name: export
SELECT pg_export_snapshot()

-- name: unlock
ROLLBACK TO unlocked

-- name: pages
SELECT coalesce(pg_relation_size($1::oid::regclass) / current_setting('block_size')::bigint, 0)

-- name: range
SELECT {{range $i, $f := .Fields}}{{if $i}}, {{end}}{{ident $f.Name}}{{end}}
FROM ONLY {{.Leaf.Schema}}.{{ident .Leaf.Name}}
WHERE ctid >= '({{.First}},0)' AND ctid < '({{.End}},0)'

-- name: sample
-- Counts a sample's rows, and the different values in each of some columns. A long value counts as different.
SELECT count(*), ARRAY[{{range $i, $c := .Columns}}{{if $i}}, {{end}}
    count(DISTINCT {{ident $c}}::text COLLATE "C") FILTER (WHERE pg_column_size({{ident $c}}) <= 256)
    + count(*) FILTER (WHERE pg_column_size({{ident $c}}) > 256){{end}}]::bigint[]
FROM (
    SELECT {{range $i, $c := .Columns}}{{if $i}}, {{end}}{{ident $c}}{{end}}
    FROM {{ident .Schema .Name}} TABLESAMPLE SYSTEM ($1) LIMIT $2) sample

-- name: sample_share
SELECT least(100, 100.0 * $2::int / greatest(sum(relpages), 1))::real FROM pg_class WHERE oid = ANY ($1)

-- name: value
SELECT $1
