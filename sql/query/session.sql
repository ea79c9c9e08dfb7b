-- name: password
SELECT password FROM ny_citibike_ctl.reader;

-- name: grant
SELECT ny_citibike_ctl.grant_reader($1);

-- name: privileged
-- Whether this login, or a role that it can become, could act beyond a read-only transaction.
SELECT EXISTS (
    SELECT FROM pg_catalog.pg_roles
    WHERE pg_catalog.pg_has_role(session_user, oid, 'MEMBER')
      AND (rolsuper OR rolreplication OR rolname IN (
          'pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program', 'pg_signal_backend', 'pg_read_all_data')));

-- name: settings
-- The costs of a remote plan are made up, so they must not set the JIT compiler off.
SELECT pg_catalog.set_config('search_path', $1, true),
       pg_catalog.set_config('statement_timeout', $2, true),
       pg_catalog.set_config('jit', CASE WHEN $3 THEN 'off' ELSE pg_catalog.current_setting('jit') END, true);

-- name: release
-- A rollback undoes settings, but not these locks.
SELECT pg_catalog.pg_advisory_unlock_all();

-- name: other_schemas
-- Where PostGIS and the local twins of further mirrored tables are.
SELECT coalesce(string_agg(quote_ident(nspname), ', ' ORDER BY nspname <> 'public', nspname), '')
FROM pg_catalog.pg_namespace n
WHERE nspname <> 'ny_citibike'
  AND (nspname = 'public'
       OR oid IN (SELECT extnamespace FROM pg_catalog.pg_extension WHERE extname = 'postgis')
       OR nspname IN (SELECT schemaname FROM pg_catalog.pg_publication_tables WHERE pubname = 'ny_citibike_pub'));

-- name: relations
SELECT n.nspname::text, c.relname::text,
       ARRAY(SELECT attname::text FROM pg_catalog.pg_attribute
             WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum)
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
  AND (n.nspname = 'ny_citibike_ch' OR n.nspname !~ '^(pg_|ny_citibike_|information_schema$|cron$)')
  AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend
                  WHERE classid = 'pg_catalog.pg_class'::regclass AND objid = c.oid AND deptype = 'e')
ORDER BY n.nspname !~ '^ny_citibike', 1, 2
LIMIT 5000;
