-- name: facts
SELECT current_setting('server_version_num')::int / 10000,
       split_part(current_setting('server_version'), ' ', 1),
       current_setting('wal_level'),
       current_setting('max_replication_slots')::int - (SELECT count(*) FROM pg_replication_slots)::int,
       current_setting('max_wal_senders')::int - (SELECT count(*) FROM pg_stat_replication)::int,
       current_setting('max_slot_wal_keep_size'),
       coalesce((SELECT extversion FROM pg_extension WHERE extname = 'postgis'), ''),
       EXISTS (SELECT FROM pg_available_extensions WHERE name = 'postgis'),
       coalesce((SELECT extversion FROM pg_extension WHERE extname = 'pg_clickhouse'), ''),
       -- The ICU or builtin locale's column changed its name in Postgres 17.
       (SELECT coalesce(to_jsonb(d) ->> 'datlocale', to_jsonb(d) ->> 'daticulocale', d.datcollate)
        FROM pg_database d WHERE datname = current_database()),
       clock_timestamp();

-- name: missing_privileges
-- Each row is what is missing, and the statement that grants it. $1 is true where the engine builds
-- the deployment, $2 where this role reads the slot, $3 where pg_cron is the scheduler, and $4 where
-- its jobs are someone else's.
WITH me AS (SELECT quote_ident(current_user) AS name)
SELECT 'REPLICATION', format('ALTER ROLE %s REPLICATION', me.name)
FROM me, pg_roles r
WHERE $2 AND r.rolname = current_user AND NOT (r.rolsuper OR r.rolreplication)
  AND NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'rds_replication' AND pg_has_role(oid, 'USAGE'))
UNION ALL
SELECT 'EXECUTE on cron.alter_job', format('GRANT EXECUTE ON FUNCTION cron.alter_job TO %s', me.name)
FROM me, pg_proc f JOIN pg_namespace n ON n.oid = f.pronamespace
WHERE $4 AND n.nspname = 'cron' AND f.proname = 'alter_job' AND NOT has_function_privilege(f.oid, 'EXECUTE')
UNION ALL
SELECT 'CREATE on the database', format('GRANT CREATE ON DATABASE %I TO %s', current_database(), me.name)
FROM me
WHERE $1 AND NOT has_database_privilege(current_database(), 'CREATE')
UNION ALL
SELECT 'USAGE on postgres_fdw', format('GRANT USAGE ON FOREIGN DATA WRAPPER postgres_fdw TO %s', me.name)
FROM me, pg_foreign_data_wrapper w
WHERE $1 AND w.fdwname = 'postgres_fdw' AND NOT has_foreign_data_wrapper_privilege(w.oid, 'USAGE')
UNION ALL
SELECT 'USAGE on schema ' || n.nspname, format('GRANT USAGE ON SCHEMA %I TO %s', n.nspname, me.name)
FROM me, pg_namespace n
WHERE (n.nspname IN ('ny_citibike', 'ny_citibike_ch', 'ny_citibike_ctl') OR ($3 AND n.nspname = 'cron'))
  AND NOT has_schema_privilege(n.oid, 'USAGE')
UNION ALL
SELECT format('SELECT on %s.%s', n.nspname, c.relname), format('GRANT SELECT ON %I.%I TO %s', n.nspname, c.relname, me.name)
FROM me, pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname IN ('ny_citibike', 'ny_citibike_ch') AND c.relkind IN ('r', 'p', 'f') AND NOT c.relispartition
  AND NOT has_table_privilege(c.oid, 'SELECT');

-- name: reader_grants
-- What this role lacks to set up the queries' login. From Postgres 16, CREATEROLE does not reach a
-- role that someone else created.
SELECT concat_ws('; ',
    (SELECT format('ALTER ROLE %I CREATEROLE', rolname) FROM pg_roles
     WHERE rolname = current_user AND NOT (rolsuper OR rolcreaterole)),
    (SELECT format('GRANT %I TO %I WITH ADMIN OPTION', rolname, current_user) FROM pg_roles
     WHERE rolname = 'ny_citibike_reader' AND current_setting('server_version_num')::int >= 160000
       AND NOT pg_has_role(oid, 'MEMBER WITH ADMIN OPTION')));

-- name: published
-- The publication's tables, and whether each can name its rows in an UPDATE or DELETE.
SELECT t.schemaname::text, t.tablename::text, coalesce(root.relname, c.relname)::text,
       c.relreplident = 'f' OR EXISTS (
           SELECT FROM pg_index i
           WHERE i.indrelid = c.oid AND CASE c.relreplident WHEN 'd' THEN i.indisprimary WHEN 'i' THEN i.indisreplident END)
FROM pg_publication_tables t
JOIN pg_namespace n ON n.nspname = t.schemaname
JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = t.tablename
LEFT JOIN pg_class root ON root.oid = pg_partition_root(c.oid)
WHERE t.pubname = 'ny_citibike_pub';

-- name: reach
SELECT count(*) FROM (SELECT station_id FROM {{ident "ny_citibike_ch" .}} LIMIT 1) one;

-- name: foreign_table
SELECT c.relname::text
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = 'ny_citibike_ch' AND c.relname IN ('gbfs_stations', 'gbfs_status', 'stations')
ORDER BY 1 LIMIT 1;
