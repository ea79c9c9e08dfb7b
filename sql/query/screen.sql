-- The first name in a query that a privileged login must not use. $1 holds whatever could call a
-- function, $2 the operators and $3 the relations. Functions and operators are matched in every
-- schema and for every signature, which refuses too much rather than too little.
WITH unsafe AS (
    SELECT p.oid, p.proname
    FROM pg_catalog.pg_proc p
    WHERE (p.proname = ANY ($1) OR p.oid IN (SELECT oprcode FROM pg_catalog.pg_operator WHERE oprname = ANY ($2)))
      AND NOT (
          pg_catalog.has_function_privilege('public', p.oid, 'EXECUTE')
          AND NOT p.prosecdef
          -- These read a table or run a query that is named in a text.
          AND p.proname !~ '_to_xml'
          AND (p.provolatile = 'i'
               OR p.pronamespace = 'pg_catalog'::regnamespace AND p.oid < 16384 AND (p.provolatile = 's' OR p.proname IN (
                   'random', 'random_normal', 'gen_random_uuid', 'clock_timestamp', 'pg_sleep', 'pg_current_wal_lsn',
                   'pg_relation_size', 'pg_total_relation_size', 'pg_table_size', 'pg_indexes_size', 'pg_database_size'))
               OR p.provolatile = 's' AND EXISTS (
                   SELECT FROM pg_catalog.pg_depend d JOIN pg_catalog.pg_extension e ON e.oid = d.refobjid
                   WHERE d.classid = 'pg_catalog.pg_proc'::regclass AND d.objid = p.oid AND d.deptype = 'e' AND e.extname = 'postgis')))
)
SELECT 'the function ' || proname FROM unsafe
UNION ALL
SELECT 'the relation ' || n.nspname || '.' || c.relname
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE c.oid IN (SELECT pg_catalog.to_regclass(name) FROM pg_catalog.unnest($3::text[]) AS name) AND c.relkind IN ('r', 'p', 'v', 'm', 'f')
  AND n.nspname IN ('pg_catalog', 'information_schema', 'ny_citibike_ctl')
  -- What only the privileged can see: files and passwords.
  AND (NOT pg_catalog.has_table_privilege('public', c.oid, 'SELECT') OR c.relname ~ 'user_mapping')
LIMIT 1;
