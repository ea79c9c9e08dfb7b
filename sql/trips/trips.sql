-- name: tick
SELECT made, more FROM ny_citibike_ctl.sim_tick();

-- name: caught_up
SELECT status_id >= coalesce((SELECT max(status_id) FROM ny_citibike.station_status), 0) FROM ny_citibike_ctl.trips;

-- name: probe
-- Lock 14 is held by a backfill alone, so progress that a killed one has left behind is not shown.
SELECT mark, CASE WHEN EXISTS (
    SELECT FROM pg_locks
    WHERE locktype = 'advisory' AND granted AND objsubid = 2 AND classid = x'62696b65'::int::oid AND objid = 14
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
) THEN coalesce(backfill, '{}') END
FROM ny_citibike_ctl.trips;
