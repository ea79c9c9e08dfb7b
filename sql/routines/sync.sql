-- Route 2. The engine and pg_cron differ only in how they fill the two staging tables.

-- begin_sync waits for any other sync, empties the staging tables and returns the high-water mark,
-- which is NULL before the first snapshot.
CREATE OR REPLACE FUNCTION ny_citibike_ctl.begin_sync() RETURNS timestamptz
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(x'62696b65'::int, 12);
    IF to_regclass('pg_temp.staged_status') IS NULL THEN
        CREATE TEMP TABLE staged_stations ON COMMIT DELETE ROWS AS
            SELECT station_id, name, short_name, lat, lon, capacity, region_id FROM ny_citibike.stations WITH NO DATA;
        CREATE TEMP TABLE staged_status ON COMMIT DELETE ROWS AS
            SELECT ''::text AS station_id, polled_at, last_reported, num_bikes_available, num_ebikes_available,
                   num_docks_available, num_bikes_disabled, num_docks_disabled, is_installed, is_renting, is_returning
            FROM ny_citibike.station_status WITH NO DATA;
    ELSIF pg_relation_size('pg_temp.staged_status') > 0 THEN
        TRUNCATE pg_temp.staged_stations, pg_temp.staged_status;
    END IF;
    RETURN (SELECT max(polled_at) FROM ny_citibike.station_status);
END $$;

-- merge_staged writes the stations that changed, then the facts that Postgres lacks, and returns
-- the number of rows written. It uses no ON CONFLICT, which spends an identity value on every row
-- that it skips. The staging tables have no statistics, so the join method is fixed here.
CREATE OR REPLACE FUNCTION ny_citibike_ctl.merge_staged(mark timestamptz) RETURNS bigint
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off SET enable_mergejoin = off SET jit = off AS $$
DECLARE
    -- The demo's drill: this is the mistake that the comparison below exists to prevent.
    blindly constant boolean := (SELECT rewriting FROM ny_citibike_ctl.feed);
    written bigint;
    facts   bigint;
BEGIN
    WITH changed AS (
        UPDATE ny_citibike.stations s
        SET (name, short_name, lat, lon, capacity, region_id, geom) =
            (n.name, n.short_name, n.lat, n.lon, n.capacity, n.region_id, ST_SetSRID(ST_MakePoint(n.lon, n.lat), 4326))
        FROM pg_temp.staged_stations n
        WHERE n.station_id = s.station_id
          AND (blindly OR (s.name, s.short_name, s.lat, s.lon, s.capacity, s.region_id)
              IS DISTINCT FROM (n.name, n.short_name, n.lat, n.lon, n.capacity, n.region_id))
        RETURNING 1
    ), added AS (
        -- A station that reports before it is listed gets a row with only its id.
        INSERT INTO ny_citibike.stations (station_id, name, short_name, lat, lon, capacity, region_id, geom)
        SELECT station_id, name, short_name, lat, lon, capacity, region_id, ST_SetSRID(ST_MakePoint(lon, lat), 4326)
        FROM (SELECT station_id FROM pg_temp.staged_stations UNION SELECT station_id FROM pg_temp.staged_status) AS seen
        LEFT JOIN pg_temp.staged_stations USING (station_id)
        WHERE NOT EXISTS (SELECT FROM ny_citibike.stations s WHERE s.station_id = seen.station_id)
        ORDER BY station_id
        RETURNING 1
    )
    SELECT (SELECT count(*) FROM changed) + (SELECT count(*) FROM added) INTO written;

    INSERT INTO ny_citibike.station_status (
        station_key, polled_at, last_reported, num_bikes_available, num_ebikes_available, num_docks_available,
        num_bikes_disabled, num_docks_disabled, is_installed, is_renting, is_returning)
    SELECT s.station_key, polled_at, last_reported, num_bikes_available, num_ebikes_available, num_docks_available,
           num_bikes_disabled, num_docks_disabled, is_installed, is_renting, is_returning
    FROM pg_temp.staged_status n
    JOIN ny_citibike.stations s USING (station_id)
    WHERE mark IS NULL OR n.polled_at > mark
       OR (n.polled_at = mark AND s.station_key NOT IN (SELECT station_key FROM ny_citibike.station_status WHERE polled_at = mark))
    ORDER BY polled_at, s.station_key;
    GET DIAGNOSTICS facts = ROW_COUNT;
    RETURN written + facts;
END $$;

-- sync_from_clickhouse is the pg_cron job. It reads the foreign landing tables, a batch of whole
-- snapshots at a time. The bounds are constants, which either foreign data wrapper sends on.
CREATE OR REPLACE PROCEDURE ny_citibike.sync_from_clickhouse()
LANGUAGE plpgsql AS $$
DECLARE
    began constant timestamptz := clock_timestamp();
    written bigint := 0;
    mark    timestamptz;
    since   timestamptz;
    through timestamptz;
BEGIN
    LOOP
        mark := ny_citibike_ctl.begin_sync();
        since := coalesce(mark, 'epoch');
        EXECUTE format('SELECT polled_at FROM ny_citibike_ch.gbfs_status WHERE polled_at > %L ORDER BY polled_at LIMIT 1 OFFSET 50000', since)
            INTO through;
        EXECUTE format(
            'INSERT INTO pg_temp.staged_status
             SELECT station_id, polled_at, last_reported, num_bikes_available, num_ebikes_available, num_docks_available,
                    num_bikes_disabled, num_docks_disabled, is_installed, is_renting, is_returning
             FROM ny_citibike_ch.gbfs_status WHERE polled_at >= %L AND polled_at <= %L', since, coalesce(through, '2100-01-01'));
        INSERT INTO pg_temp.staged_stations
        SELECT station_id, name, short_name, lat, lon, capacity, region_id FROM ny_citibike_ch.gbfs_stations;
        written := written + ny_citibike_ctl.merge_staged(mark);
        EXIT WHEN through IS NULL;
        IF ny_citibike_ctl.can_commit() THEN
            COMMIT;
        END IF;
    END LOOP;
    PERFORM ny_citibike_ctl.record_tick('sync', written, began);
END $$;
