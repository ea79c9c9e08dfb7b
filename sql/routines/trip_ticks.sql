-- Route 3. Advisory lock 13 belongs to whoever writes sim_trips: one tick, or one backfill.

-- sim_tick turns the next batch of station_status into trips, and moves the mark in the same
-- transaction. made is NULL when the lock is taken; more says that a backlog remains.
CREATE OR REPLACE FUNCTION ny_citibike_ctl.sim_tick(OUT made bigint, OUT more boolean)
LANGUAGE plpgsql SET jit = off SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    p constant ny_citibike.sim_params := ny_citibike_ctl.sim_params();
    after   bigint;
    through bigint;
    newest  timestamptz;
BEGIN
    more := false;
    IF NOT pg_try_advisory_xact_lock(x'62696b65'::int, 13) THEN
        RETURN;
    END IF;
    made := 0;
    SELECT status_id INTO after FROM ny_citibike_ctl.trips;
    SELECT max(status_id), max(polled_at), count(*) = 50000 INTO through, newest, more
    FROM (SELECT status_id, polled_at FROM ny_citibike.station_status WHERE status_id > after ORDER BY status_id LIMIT 50000) AS batch;
    -- Read after the batch was chosen, so that the pool has every station in it.
    PERFORM ny_citibike_ctl.sim_refresh_pool();
    IF through IS NULL THEN
        RETURN;
    END IF;

    WITH falls AS MATERIALIZED (
        SELECT cur.station_key, cur.polled_at, extract(epoch FROM cur.polled_at - prev.polled_at)::double precision AS gap,
               prev.num_bikes_available::bigint - cur.num_bikes_available AS fall
        FROM ny_citibike.station_status cur, LATERAL (
            -- Only the unique index has this order, so no statistics can favour a walk down the one on polled_at.
            SELECT station_key, polled_at, num_bikes_available FROM ny_citibike.station_status
            WHERE (station_key, polled_at) < (cur.station_key, cur.polled_at)
            ORDER BY station_key DESC, polled_at DESC LIMIT 1) AS prev
        WHERE cur.status_id > after AND cur.status_id <= through
          AND prev.station_key = cur.station_key AND prev.num_bikes_available > cur.num_bikes_available
    ), departures AS (
        SELECT station_key, draw, polled_at - make_interval(secs => floor(gap * ny_citibike_ctl.sim_unit(draw, 4))) AS started_at
        FROM falls
        JOIN ny_citibike.stations USING (station_key),
        LATERAL (SELECT p.max_departures_per_minute * gap / 60 AS cap) AS c,
        -- The cap rounds down, but a gap of seconds still lets one bike go.
        generate_series(1, least(fall, CASE WHEN cap < 1 THEN ceil(cap) ELSE floor(cap) END)::bigint) AS nth,
        hashtextextended(concat_ws(' ', station_id, extract(epoch FROM polled_at)::bigint, nth), p.seed) AS draw
        WHERE gap <= p.max_gap_s AND ny_citibike_ctl.sim_unit(draw, 5) < p.observed_scale
        ORDER BY started_at, draw
    )
    SELECT ny_citibike_ctl.sim_ride('observed', array_agg(station_key), array_agg(started_at), array_agg(draw)) INTO made FROM departures;

    UPDATE ny_citibike_ctl.trips SET status_id = through, mark = greatest(mark, newest);
END $$;

-- sim_trips_from_status is the pg_cron job.
CREATE OR REPLACE PROCEDURE ny_citibike.sim_trips_from_status()
LANGUAGE plpgsql AS $$
DECLARE
    began constant timestamptz := clock_timestamp();
    total bigint := 0;
    tick  record;
BEGIN
    LOOP
        SELECT * INTO tick FROM ny_citibike_ctl.sim_tick();
        total := total + coalesce(tick.made, 0);
        EXIT WHEN NOT tick.more;
        IF ny_citibike_ctl.can_commit() THEN
            COMMIT;
        END IF;
    END LOOP;
    PERFORM ny_citibike_ctl.record_tick('trips', total, began);
END $$;
