-- A session that holds the lock ($1, 0) holds the mirror. Its one lock with a
-- 64-bit key, once it has one, gives the position to pause at.

-- name: take
SELECT pg_advisory_lock($1, 0)

-- name: aim
SELECT pg_advisory_lock($1::bigint)

-- name: read
WITH locks AS (
    SELECT pid, classid, objid, objsubid FROM pg_locks
    WHERE locktype = 'advisory' AND granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
)
SELECT coalesce(aim.classid::bigint << 32 | aim.objid::bigint, 0)
FROM locks hold LEFT JOIN locks aim ON aim.pid = hold.pid AND aim.objsubid = 1
WHERE hold.objsubid = 2 AND hold.classid = $1::int::oid AND hold.objid = 0
