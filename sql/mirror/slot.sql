-- name: read
SELECT active, coalesce(wal_status, ''), coalesce(confirmed_flush_lsn, '0/0')::text,
       coalesce(database = current_database(), false)
FROM pg_replication_slots WHERE slot_name = $1

-- name: evict
-- A connection that was cut can hold the slot until wal_sender_timeout.
SELECT pg_terminate_backend(a.pid, 5000)
FROM pg_replication_slots s JOIN pg_stat_activity a ON a.pid = s.active_pid
WHERE s.slot_name = $1 AND s.database = current_database()
  AND a.application_name = current_setting('application_name')

-- name: drop
SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = $1

-- name: written
SELECT pg_current_wal_insert_lsn()::text

-- name: flushed
SELECT pg_current_wal_flush_lsn()::text

-- name: signal
-- The message is decoded at the very position that this returns. Taking a
-- transaction id makes the statement commit, which flushes the message.
SELECT pg_logical_emit_message(false, $1, '')::text FROM pg_current_xact_id()

-- name: unfinished
-- A commit can be decoded a moment before other sessions can see it.
SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'transactionid' AND transactionid = $1::text::xid AND mode = 'ExclusiveLock')
