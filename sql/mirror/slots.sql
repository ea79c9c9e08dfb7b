-- name: list
SELECT s.slot_name::text, s.active, coalesce(s.wal_status, ''),
       coalesce(greatest(wal.lsn - s.restart_lsn, 0), 0)::bigint AS retained,
       coalesce(greatest(wal.lsn - s.confirmed_flush_lsn, 0), 0)::bigint AS unconfirmed,
       s.safe_wal_size,
       (to_jsonb(s) ->> 'inactive_since')::timestamptz AS inactive_since -- from Postgres 17
FROM pg_replication_slots s,
     (SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_lsn() END AS lsn) wal
ORDER BY s.slot_name

-- name: server
SELECT (CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_lsn() END - '0/0')::bigint,
       greatest(pg_size_bytes(current_setting('max_slot_wal_keep_size')), 0) AS slot_limit

-- name: behind
SELECT active, coalesce(greatest($2::pg_lsn - confirmed_flush_lsn, 0), 0)::bigint
FROM pg_replication_slots WHERE slot_name = $1
