-- name: stage
CREATE TEMP TABLE stage (line bigint) ON COMMIT DROP

-- name: grow_stage
ALTER TABLE pg_temp.stage {{range $i, $c := .}}{{if $i}}, {{end}}ADD {{.Staged}} text{{end}}

-- name: date_order
SELECT set_config('DateStyle', 'ISO, ' || $1, true)

-- name: value
{{$text := .Staged}}
{{- if .Tagged}}{{$text = printf `CASE WHEN starts_with(%[1]s, '"') THEN substr(%[1]s, 2) ELSE %[1]s END` $text}}{{end}}
{{- if not .Plain}}{{$text = printf "btrim(%s, %s)" $text (literal .Padding)}}{{end}}
{{- range .Markers}}{{$text = printf "nullif(%s, %s)" $text (literal .)}}{{end}}
{{- if .From}}{{$text = printf "translate(%s, %s, %s)" $text (literal .From) (literal .To)}}{{end}}
{{- if and .Tagged .JSON -}}
CASE WHEN starts_with({{.Staged}}, '"') THEN to_json(substr({{.Staged}}, 2))::text ELSE {{.Staged}} END::{{.Type}}
{{- else -}}
({{$text}})::{{.Type}}
{{- end}}

-- name: incoming
-- It goes with the staging table at the end of the transaction.
CREATE TEMP VIEW incoming AS
SELECT line{{range .Columns}}, {{.Value}} AS {{.Staged}}{{end}} FROM pg_temp.stage;
ANALYZE pg_temp.stage (line{{range .Key}}, {{.Staged}}{{end}})

-- name: count
SELECT count(*) FROM {{.}}

-- name: truncate
TRUNCATE {{.}}

-- name: delete
DELETE FROM {{.Table}} t
WHERE EXISTS (
    SELECT FROM pg_temp.incoming i
    WHERE i.line BETWEEN $1 AND $2{{range .Key}} AND t.{{ident .Name}} = i.{{.Staged}}{{end}})

-- name: insert
INSERT INTO {{.Table}} ({{range $i, $c := .Columns}}{{if $i}}, {{end}}{{ident .Name}}{{end}}) OVERRIDING SYSTEM VALUE
SELECT {{range $i, $c := .Columns}}{{if $i}}, {{end}}{{.Staged}}{{end}}
FROM pg_temp.incoming WHERE line BETWEEN $1 AND $2

-- name: upsert
-- Of rows with one key, the last wins. A row that would stay the same gets no new version; rows are
-- compared as text, since some types have no equality. The counts see the table as it was before.
{{define "key"}}{{range $i, $c := .Key}}{{if $i}}, {{end}}{{.Staged}}{{end}}{{end}}
WITH latest AS (
    SELECT DISTINCT ON ({{template "key" .}}) * FROM pg_temp.incoming
    WHERE line BETWEEN $1 AND $2
    ORDER BY {{template "key" .}}, line DESC
), written AS (
    INSERT INTO {{.Table}} AS t ({{range $i, $c := .Columns}}{{if $i}}, {{end}}{{ident .Name}}{{end}}) OVERRIDING SYSTEM VALUE
    SELECT {{range $i, $c := .Columns}}{{if $i}}, {{end}}{{.Staged}}{{end}} FROM latest
    ON CONFLICT ({{range $i, $c := .Key}}{{if $i}}, {{end}}{{ident .Name}}{{end}})
    {{- if .Rest}}
    DO UPDATE SET {{range $i, $c := .Rest}}{{if $i}}, {{end}}{{ident .Name}} = excluded.{{ident .Name}}{{end}}
    WHERE ROW({{range $i, $c := .Rest}}{{if $i}}, {{end}}t.{{ident .Name}}{{end}})::text
       <> ROW({{range $i, $c := .Rest}}{{if $i}}, {{end}}excluded.{{ident .Name}}{{end}})::text
    {{- else}} DO NOTHING{{end}}
    RETURNING 1
)
SELECT (SELECT count(*) FROM latest),
       (SELECT count(*) FROM latest i JOIN {{.Table}} t ON true{{range .Key}} AND t.{{ident .Name}} = i.{{.Staged}}{{end}}),
       (SELECT count(*) FROM written)

-- name: index_lines
CREATE INDEX ON pg_temp.stage (line);
SET LOCAL enable_seqscan = off

-- name: try_value
CREATE TEMP TABLE trial (value {{.Type}});
INSERT INTO pg_temp.trial SELECT {{.Staged}} FROM pg_temp.incoming WHERE line = {{.Line}};
DROP TABLE pg_temp.trial
