-- name: types
-- The types of columns as a foreign table declares them; NULL for one that has been dropped.
-- The second value says that Postgres sorts the type otherwise than ClickHouse, which goes by bytes.
SELECT CASE WHEN t.oid IS NOT NULL THEN format_type(t.oid, c.modifier) END,
       coalesce(t.typcollation <> 0, false)
           AND NOT (d.datlocprovider = 'b' OR d.datlocprovider = 'c' AND d.datcollate IN ('C', 'POSIX'))
FROM unnest($1::oid[], $2::int[]) WITH ORDINALITY AS c (type, modifier, place)
LEFT JOIN pg_type t ON t.oid = c.type
JOIN pg_database d ON d.datname = current_database()
ORDER BY c.place

-- name: list
-- The trigger tells the tables that route 5 made from any that the user has added.
SELECT c.relname::text,
       (SELECT coalesce(json_agg(json_build_object('Name', attname, 'Type', format_type(atttypid, atttypmod)) ORDER BY attnum), '[]')
        FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
       EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgname = 'refuse_write')
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = 'ny_citibike_ch' AND c.relkind = 'f'
ORDER BY 1

-- name: alter
-- pg_clickhouse sends every ORDER BY, and a merge join fails unless Postgres expects the order of bytes.
-- The bridge declines to sort such text, so its columns keep the twin's order.
{{$table := ident "ny_citibike_ch" .Name}}
CREATE FOREIGN TABLE IF NOT EXISTS {{$table}} () SERVER ny_citibike_ch_svr OPTIONS (table_name {{literal .Remote}});
{{range .Drop}}ALTER FOREIGN TABLE {{$table}} DROP COLUMN {{ident .Name}};
{{end}}
{{- range .Retype}}ALTER FOREIGN TABLE {{$table}} ALTER COLUMN {{ident .Name}} TYPE {{.Type}}{{if and $.Collate .Resorted}} COLLATE "C"{{end}};
{{end}}
{{- range .Add}}ALTER FOREIGN TABLE {{$table}} ADD COLUMN {{ident .Name}} {{.Type}}{{if and $.Collate .Resorted}} COLLATE "C"{{end}};
{{end}}
CREATE OR REPLACE TRIGGER refuse_write BEFORE INSERT OR UPDATE OR DELETE ON {{$table}}
    FOR EACH STATEMENT EXECUTE FUNCTION ny_citibike_ctl.refuse_write();

-- name: drop
DROP FOREIGN TABLE IF EXISTS {{ident "ny_citibike_ch" .}}

-- name: grant
SELECT ny_citibike_ctl.grant_reader(false) FROM ny_citibike_ctl.reader WHERE password IS NOT NULL
