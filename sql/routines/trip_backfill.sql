-- sim_zone is the feed's time zone. A feed that names none gets New York's if it is there, and
-- otherwise the one that its longitude suggests.
CREATE OR REPLACE FUNCTION ny_citibike_ctl.sim_zone() RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT coalesce(
        (SELECT name FROM pg_timezone_names JOIN ny_citibike_ctl.feed ON name = time_zone),
        (SELECT CASE WHEN lon BETWEEN -85 AND -67 AND lat BETWEEN 25 AND 48 THEN 'America/New_York'
                     ELSE 'Etc/GMT' || to_char(-round(lon / 15), 'FMSG90') END
         FROM (SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY lon) AS lon, percentile_disc(0.5) WITHIN GROUP (ORDER BY lat) AS lat
               FROM ny_citibike.stations) AS middle),
        'UTC')
$$;

-- sim_backfill_day fills one local day with modelled trips, unless it was filled before, and returns
-- their number. It works in slices, so that its memory does not grow with the trips of a day.
CREATE OR REPLACE FUNCTION ny_citibike_ctl.sim_backfill_day(filled date, zone text) RETURNS bigint
LANGUAGE plpgsql SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    p constant ny_citibike.sim_params := ny_citibike_ctl.sim_params();
    -- The weight of each local hour.
    rhythm constant double precision[] := CASE WHEN extract(isodow FROM filled) < 6
        THEN '{1.1,0.6,0.4,0.3,0.4,1.0,2.5,5.4,8.4,5.8,4.0,4.2,4.7,4.9,5.3,6.0,7.3,10.0,9.0,6.3,4.4,3.3,2.7,2.0}'::double precision[]
        ELSE '{2.6,1.9,1.3,0.8,0.6,0.7,1.1,1.8,3.0,4.5,5.7,6.5,6.9,7.1,7.2,7.2,7.1,6.8,6.3,5.4,4.5,3.9,3.7,3.4}' END;
    midnight constant timestamptz := filled::timestamp AT TIME ZONE zone;
    day_seed constant bigint := hashint8extended(filled - date '2000-01-01', p.seed);
    slice constant integer := 200000;
    origins bigint[];
    origin_thresholds double precision[];
    origin_total double precision;
    hour_thresholds double precision[];
    made bigint := 0;
BEGIN
    PERFORM pg_advisory_xact_lock(x'62696b65'::int, 13);
    IF EXISTS (SELECT FROM ny_citibike_ctl.backfill_days WHERE day = filled) THEN
        RETURN 0;
    END IF;
    PERFORM ny_citibike_ctl.sim_refresh_pool();
    SELECT array_agg(station_key), array_agg(threshold), sum(weight) INTO origins, origin_thresholds, origin_total
    FROM (SELECT station_key, weight, sum(weight) OVER (ORDER BY station_key) - weight AS threshold
          FROM ny_citibike.sim_origin WHERE weight > 0 ORDER BY station_key) AS weighted;
    IF origins IS NULL THEN
        RAISE 'no station has coordinates and a capacity above 0, so no trip can start anywhere. Let the feed and the sync run first';
    END IF;
    -- Where each hour begins, as a count of the day's trips. A day has 23 to 25 hours.
    SELECT array_agg(threshold * p.backfill_trips_per_day) || p.backfill_trips_per_day::double precision INTO hour_thresholds
    FROM (SELECT (sum(weight) OVER (ORDER BY hour) - weight) / sum(weight) OVER () AS threshold
          FROM generate_series(midnight, (filled + 1)::timestamp AT TIME ZONE zone - interval '1 hour', interval '1 hour') AS hour,
               LATERAL (SELECT rhythm[extract(hour FROM hour AT TIME ZONE zone) + 1] AS weight) AS w
          ORDER BY hour) AS hours;

    FOR skipped IN 0 .. p.backfill_trips_per_day - 1 BY slice LOOP
        -- The nth trip starts when n trips' worth of the day has passed, so the rows come in time order.
        made := made + ny_citibike_ctl.sim_ride('modelled',
            array_agg(origins[width_bucket(origin_total * ny_citibike_ctl.sim_unit(draw, 4), origin_thresholds)]),
            array_agg(midnight + make_interval(secs => floor(3600 * (
                hour - 1 + (place - hour_thresholds[hour]) / (hour_thresholds[hour + 1] - hour_thresholds[hour]))))),
            array_agg(draw))
        FROM (SELECT place, width_bucket(place, hour_thresholds) AS hour, hashint8extended(nth, day_seed) AS draw
              FROM (SELECT generate_series(skipped, least(skipped + slice, p.backfill_trips_per_day) - 1) AS nth) AS n,
                   LATERAL (SELECT nth + 0.5::double precision AS place) AS pl
              OFFSET 0) AS departures;
    END LOOP;
    INSERT INTO ny_citibike_ctl.backfill_days VALUES (filled, made);
    RETURN made;
END $$;
