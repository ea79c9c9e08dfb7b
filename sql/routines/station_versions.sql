-- log_station_versions records every rewrite of stations, whoever makes it. It keeps the latest
-- 10,000 versions and a day of counts. It runs as its owner, so that a role which may update
-- stations needs no privilege on the log.
CREATE OR REPLACE FUNCTION ny_citibike_ctl.log_station_versions() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_nestloop = off SET jit = off AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM new_rows) THEN
        RETURN NULL;
    END IF;
    WITH logged AS (
        INSERT INTO ny_citibike_ctl.station_versions (station_key, changes)
        SELECT station_key, (
            SELECT coalesce(jsonb_object_agg(col, jsonb_build_array(was, is_now)), '{}')
            FROM (VALUES ('station_id', o.station_id, n.station_id), ('name', o.name, n.name),
                         ('short_name', o.short_name, n.short_name), ('lat', o.lat::text, n.lat::text),
                         ('lon', o.lon::text, n.lon::text), ('capacity', o.capacity::text, n.capacity::text),
                         ('region_id', o.region_id, n.region_id)) AS v (col, was, is_now)
            WHERE was IS DISTINCT FROM is_now)
        FROM old_rows o JOIN new_rows n USING (station_key)
        RETURNING changes
    )
    INSERT INTO ny_citibike_ctl.station_churn AS c
    SELECT date_trunc('minute', now()), count(*), count(*) FILTER (WHERE changes = '{}') FROM logged
    ON CONFLICT (minute) DO UPDATE SET (rewrites, needless) = (c.rewrites + excluded.rewrites, c.needless + excluded.needless);

    DELETE FROM ny_citibike_ctl.station_versions
    WHERE version_id <= (SELECT max(version_id) FROM ny_citibike_ctl.station_versions) - 10000;
    DELETE FROM ny_citibike_ctl.station_churn WHERE minute < now() - interval '1 day';
    RETURN NULL;
END $$;

-- Replacing a trigger would lock the table at every start.
DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = 'ny_citibike.stations'::regclass AND tgname = 'log_versions') THEN
        CREATE TRIGGER log_versions AFTER UPDATE ON ny_citibike.stations
        REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows
        FOR EACH STATEMENT EXECUTE FUNCTION ny_citibike_ctl.log_station_versions();
    END IF;
END $$;
