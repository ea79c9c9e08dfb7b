-- name: offers
-- What this role could build route 5 with. An extension is usable if its wrapper is granted, or if
-- it can still be created.
WITH me AS (SELECT rolsuper FROM pg_roles WHERE rolname = current_user)
SELECT e.name, a.name IS NOT NULL, w.oid IS NOT NULL,
       coalesce(has_foreign_data_wrapper_privilege(w.oid, 'USAGE'), a.name IS NOT NULL AND me.rolsuper), quote_ident(current_user)
FROM me, (VALUES ('pg_clickhouse', 'clickhouse_fdw'), ('postgres_fdw', 'postgres_fdw')) AS e (name, wrapper)
LEFT JOIN pg_available_extensions a ON a.name = e.name
LEFT JOIN pg_foreign_data_wrapper w ON w.fdwname = e.wrapper

-- name: describe
SELECT w.fdwname::text, coalesce((SELECT array_agg(option_name) FROM pg_options_to_table(s.srvoptions)), '{}')
FROM pg_foreign_server s JOIN pg_foreign_data_wrapper w ON w.oid = s.srvfdw
WHERE s.srvname = 'ny_citibike_ch_svr'

-- name: wanted
SELECT wanted, coalesce(detail, '') FROM ny_citibike_ctl.routes LEFT JOIN ny_citibike_ctl.activity USING (name) WHERE name = 'pushdown'

-- name: drop
-- Without CASCADE, so that a view of the user's stops the change and is not lost.
{{range .}}DROP FOREIGN TABLE {{ident "ny_citibike_ch" .}};
{{end}}
DROP FOREIGN TABLE IF EXISTS ny_citibike_fn.bridge_refusals;
DROP USER MAPPING IF EXISTS FOR PUBLIC SERVER ny_citibike_ch_svr;
DROP SERVER ny_citibike_ch_svr;

-- name: create
CREATE EXTENSION IF NOT EXISTS {{ident .Extension}};
CREATE SCHEMA IF NOT EXISTS ny_citibike_ch;
CREATE SERVER IF NOT EXISTS ny_citibike_ch_svr FOREIGN DATA WRAPPER {{ident .Wrapper}};
{{range .Stale}}ALTER SERVER ny_citibike_ch_svr OPTIONS (DROP {{ident .}});
{{end}}
{{- range $name, $value := .Options}}ALTER SERVER ny_citibike_ch_svr OPTIONS (ADD {{ident $name}} {{literal $value}});
{{end}}

-- name: map
-- One mapping serves every role: who may read is decided by the grants on the foreign tables, and
-- only the server's owner can see the password.
SELECT ny_citibike_ctl.map_public($1, $2)

-- name: refusals_table
CREATE SCHEMA IF NOT EXISTS ny_citibike_fn;
CREATE FOREIGN TABLE IF NOT EXISTS ny_citibike_fn.bridge_refusals (construct text)
    SERVER ny_citibike_ch_svr OPTIONS (use_remote_estimate 'false');
GRANT USAGE ON SCHEMA ny_citibike_fn TO PUBLIC;
GRANT SELECT ON ny_citibike_fn.bridge_refusals TO PUBLIC;

-- name: refusals
SELECT construct FROM ny_citibike_fn.bridge_refusals

-- name: reach
SELECT station_id FROM ny_citibike_ch.gbfs_stations LIMIT 1

-- name: owns_wrapper
-- Only the owner of postgres_fdw can make a function a member of it, and so have it sent.
SELECT pg_has_role(extowner, 'USAGE') FROM pg_extension WHERE extname = 'postgres_fdw'

-- name: has_helpers
SELECT EXISTS (
    SELECT FROM pg_proc p
    JOIN pg_namespace n ON n.oid = p.pronamespace
    JOIN pg_depend d ON d.classid = 'pg_proc'::regclass AND d.objid = p.oid AND d.deptype = 'e'
    WHERE n.nspname = 'ny_citibike_fn')

-- name: impatient
-- A change that waited behind a long query would hold up every later one.
SET LOCAL lock_timeout = '200ms'

-- name: filter_tables
-- Setting the variable replaces its default, which is not known until the extension has been loaded.
SELECT pg_catalog.set_config('pg_clickhouse.session_settings', pg_catalog.concat(
    coalesce(nullif(pg_catalog.current_setting('pg_clickhouse.session_settings', true), ''), 'join_use_nulls 1, group_by_use_nulls 1'),
    ', final 1, additional_table_filters ', $1::text), true)
