-- name: logical
-- A slot with no confirmed position is still being made.
SELECT slot_name::text, active, coalesce(wal_status = 'lost', false),
       coalesce(greatest(coalesce($1::pg_lsn, pg_current_wal_flush_lsn()) - confirmed_flush_lsn, 0), 0)::bigint
FROM pg_replication_slots
WHERE slot_type = 'logical' AND database = current_database() AND NOT temporary
ORDER BY slot_name

-- name: has_rows
SELECT EXISTS (SELECT FROM {{ident .Schema .Name}})
