-- name: lock
-- Both locks last as long as the session, and lock 13 is the one that ticks try for.
SET statement_timeout = 0;
SET default_transaction_isolation = 'read committed';
SELECT pg_advisory_lock(x'62696b65'::int, 14);
SELECT pg_advisory_lock(x'62696b65'::int, 13);

-- name: unlock
UPDATE ny_citibike_ctl.trips SET backfill = NULL;
SELECT pg_advisory_unlock_all();

-- name: plan
-- The $1 days before the feed's first, newest first, less those that are filled. Once a day is
-- filled it anchors the rest, so that a resumed backfill means the same days.
SELECT zone, ARRAY(
    SELECT anchor - back FROM generate_series(1, $1::int) AS back
    WHERE NOT EXISTS (SELECT FROM ny_citibike_ctl.backfill_days WHERE day = anchor - back)
    ORDER BY back)
FROM ny_citibike_ctl.sim_zone() AS zone, coalesce(
    (SELECT max(day) + 1 FROM ny_citibike_ctl.backfill_days),
    (coalesce((SELECT min(polled_at) FROM ny_citibike.station_status), now()) AT TIME ZONE zone)::date) AS anchor;

-- name: day
SELECT ny_citibike_ctl.sim_backfill_day($1, $2);

-- name: progress
UPDATE ny_citibike_ctl.trips SET backfill = $1;

-- name: primed
SELECT EXISTS (SELECT FROM ny_citibike_ctl.backfill_days), EXISTS (SELECT FROM ny_citibike.station_status);
