-- name: read
-- $1 is the advisory lock class. Lock 0 is the leader's; a route's lock is its place in $2.
WITH held AS (
    SELECT objid::int AS id
    FROM pg_locks
    WHERE locktype = 'advisory' AND granted AND objsubid = 2 AND classid = $1::int::oid
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
)
SELECT r.name, r.wanted, r.generation, r.applied, r.epoch, r.by_hand,
       s.teardown_began IS NOT NULL,
       EXISTS (SELECT FROM held WHERE id = 0),
       EXISTS (SELECT FROM held WHERE id = array_position($2::text[], r.name)),
       coalesce(a.ready, false), coalesce(a.detail, ''), coalesce(a.error, ''),
       a.last_run, coalesce(a.seconds, 0), a.recent
FROM ny_citibike_ctl.routes r
CROSS JOIN ny_citibike_ctl.store s
LEFT JOIN ny_citibike_ctl.activity a USING (name);

-- name: wishes
SELECT r.name, r.wanted, r.generation, r.applied, r.epoch, r.by_hand, s.teardown_began IS NOT NULL
FROM ny_citibike_ctl.routes r
CROSS JOIN ny_citibike_ctl.store s;

-- name: wish
-- $3 ends a teardown.
WITH resumed AS (
    UPDATE ny_citibike_ctl.store SET teardown_began = NULL WHERE $3 AND teardown_began IS NOT NULL
)
UPDATE ny_citibike_ctl.routes
SET wanted = $2, generation = generation + 1, by_hand = false
WHERE name = $1
RETURNING generation;

-- name: wish_stopped
UPDATE ny_citibike_ctl.routes SET wanted = false, generation = generation + 1, by_hand = false WHERE name = $1 AND wanted;

-- name: applied
UPDATE ny_citibike_ctl.routes SET applied = $2, epoch = $3 WHERE name = $1 AND applied <= $2;

-- name: by_hand
UPDATE ny_citibike_ctl.routes SET by_hand = $3 WHERE name = $1 AND generation = $2;

-- name: begin_teardown
UPDATE ny_citibike_ctl.store SET teardown_began = now() WHERE teardown_began IS NULL;

-- name: activity
INSERT INTO ny_citibike_ctl.activity (name, ready, detail, error, last_run, seconds, recent)
VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT (name) DO UPDATE
SET (ready, detail, error, last_run, seconds, recent) =
    (excluded.ready, excluded.detail, excluded.error, excluded.last_run, excluded.seconds, excluded.recent);

-- name: try_lock
SELECT pg_try_advisory_lock($1, $2);

-- name: campaign
-- No term begins while a migration holds its lock, as one does when a deleted store is built again.
SELECT CASE WHEN pg_try_advisory_xact_lock_shared(hashtext('ny_citibike_ctl.migrate')) THEN pg_try_advisory_lock($1, $2) ELSE false END;

-- name: unlock
SELECT pg_advisory_unlock($1, $2);

-- name: listen
LISTEN ny_citibike_ctl;

-- name: notify
SELECT pg_notify('ny_citibike_ctl', $1);
