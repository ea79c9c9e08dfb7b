-- The model behind sim_trips. Chance comes from hashes of the seed and of what a trip is about, never
-- from random(), so a trip does not depend on the batch, session or restart in which it was made.

-- sim_unit turns a draw into the nth of its independent numbers in [0, 1).
CREATE OR REPLACE FUNCTION ny_citibike_ctl.sim_unit(draw bigint, nth integer) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT (hashint8extended(draw, nth) & 4294967295)::double precision / 4294967296::double precision
$$;

CREATE OR REPLACE FUNCTION ny_citibike_ctl.sim_params() RETURNS ny_citibike.sim_params
LANGUAGE plpgsql STABLE AS $$
DECLARE
    p ny_citibike.sim_params;
BEGIN
    SELECT * INTO p FROM ny_citibike.sim_params;
    IF NOT FOUND THEN
        RAISE 'ny_citibike.sim_params has no row. Restore it with: INSERT INTO ny_citibike.sim_params DEFAULT VALUES';
    END IF;
    RETURN p;
END $$;

-- sim_pool_digest changes with everything that the pool is built from.
CREATE OR REPLACE FUNCTION ny_citibike_ctl.sim_pool_digest() RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT concat_ws(' ', p.decay_m, p.neighbours, (
        SELECT sum(hashtextextended(ROW(station_key, geom, capacity)::text, 0)) FROM ny_citibike.stations WHERE geom IS NOT NULL))
    FROM ny_citibike_ctl.sim_params() AS p
$$;

-- sim_build_pool gives each station that has a place its nearest neighbours, and returns the number of pairs.
CREATE OR REPLACE FUNCTION ny_citibike.sim_build_pool() RETURNS bigint
LANGUAGE plpgsql SET search_path FROM CURRENT SET jit = off AS $$
DECLARE
    p constant ny_citibike.sim_params := ny_citibike_ctl.sim_params();
    pairs bigint;
BEGIN
    PERFORM pg_advisory_xact_lock(x'62696b65'::int, 13);
    UPDATE ny_citibike_ctl.trips SET pool_digest = ny_citibike_ctl.sim_pool_digest();
    TRUNCATE ny_citibike.sim_pool, ny_citibike.sim_origin;

    -- The index on geom orders by degrees, in which east and north differ. Points on a sphere, in
    -- metres, order by true distance anywhere on earth.
    CREATE TEMP TABLE sim_places AS
    SELECT station_key, 6371008.8 * cosd(ST_Y(geom)) * cosd(ST_X(geom)) AS x, 6371008.8 * cosd(ST_Y(geom)) * sind(ST_X(geom)) AS y,
           6371008.8 * sind(ST_Y(geom)) AS z
    FROM ny_citibike.stations WHERE geom IS NOT NULL;
    ALTER TABLE pg_temp.sim_places ADD place geometry GENERATED ALWAYS AS (ST_MakePoint(x, y, z)) STORED;
    CREATE INDEX ON pg_temp.sim_places USING gist (place gist_geometry_ops_nd);

    INSERT INTO ny_citibike.sim_pool
    SELECT o.station_key, n.*
    FROM pg_temp.sim_places o, LATERAL (
        SELECT station_key, round(meters), pull / sum(pull) OVER ()
        FROM (
            -- Measuring from the nearest changes no ratio, and keeps exp() from underflowing.
            SELECT station_key, meters, exp(greatest((min(meters) OVER () - meters) / p.decay_m, -500)) AS pull
            FROM (SELECT d.station_key, d.place <<->> o.place AS meters FROM pg_temp.sim_places d
                  WHERE d.station_key <> o.station_key ORDER BY 2 LIMIT p.neighbours) AS nearest
        ) AS pulled
    ) AS n;
    GET DIAGNOSTICS pairs = ROW_COUNT;
    DROP TABLE pg_temp.sim_places;

    INSERT INTO ny_citibike.sim_origin
    SELECT s.station_key,
           -- A station that states no capacity counts as an average one.
           greatest(coalesce(s.capacity, avg(s.capacity) FILTER (WHERE s.capacity > 0) OVER (), 1), 0),
           coalesce(keys, ARRAY[s.station_key]), coalesce(meters, '{0}'), coalesce(thresholds, '{0}')
    FROM ny_citibike.stations s
    LEFT JOIN (
        SELECT start_station_key, array_agg(end_station_key) AS keys, array_agg(meters) AS meters, array_agg(threshold) AS thresholds
        FROM (
            SELECT *, coalesce(sum(weight) OVER (
                PARTITION BY start_station_key ORDER BY meters, end_station_key ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0) AS threshold
            FROM ny_citibike.sim_pool ORDER BY start_station_key, meters, end_station_key
        ) AS ordered
        GROUP BY start_station_key
    ) AS pool ON start_station_key = s.station_key
    WHERE s.geom IS NOT NULL;
    RETURN pairs;
END $$;

CREATE OR REPLACE FUNCTION ny_citibike_ctl.sim_refresh_pool() RETURNS void
LANGUAGE sql AS $$
    SELECT ny_citibike.sim_build_pool() FROM ny_citibike_ctl.trips WHERE pool_digest <> ny_citibike_ctl.sim_pool_digest()
$$;

-- sim_ride completes departures into trips, and returns their number. A bike that leaves a station
-- with no place comes back to it. OFFSET 0 keeps each step from being computed once for every use.
CREATE OR REPLACE FUNCTION ny_citibike_ctl.sim_ride(kind text, origins bigint[], starts timestamptz[], draws bigint[]) RETURNS bigint
LANGUAGE plpgsql SET jit = off SET enable_mergejoin = off SET enable_nestloop = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    p constant ny_citibike.sim_params := ny_citibike_ctl.sim_params();
    made bigint;
BEGIN
    INSERT INTO ny_citibike.sim_trips (
        started_at, ended_at, start_station_key, end_station_key, duration_s, meters, rideable_type, member_casual, source)
    SELECT started_at, started_at + make_interval(secs => duration_s), origin, destination, duration_s, meters,
           CASE WHEN electric THEN 'electric_bike' ELSE 'classic_bike' END,
           CASE WHEN ny_citibike_ctl.sim_unit(draw, 1) < p.member_share THEN 'member' ELSE 'casual' END, kind
    FROM (
        SELECT started_at, origin, draw, electric, coalesce(end_station_keys[pick], origin) AS destination, coalesce(meters[pick], 0) AS meters,
               greatest(1, p.overhead_s + coalesce(meters[pick], 0) / CASE WHEN electric THEN p.speed_electric ELSE p.speed_classic END)::integer AS duration_s
        FROM (
            SELECT d.*, o.end_station_keys, o.meters, ny_citibike_ctl.sim_unit(draw, 2) < p.electric_share AS electric,
                   width_bucket(ny_citibike_ctl.sim_unit(draw, 3), o.thresholds) AS pick
            FROM (SELECT unnest(origins) AS origin, unnest(starts) AS started_at, unnest(draws) AS draw) AS d
            LEFT JOIN ny_citibike.sim_origin o ON o.station_key = d.origin
            OFFSET 0
        ) AS picked
        OFFSET 0
    ) AS ridden;
    GET DIAGNOSTICS made = ROW_COUNT;
    RETURN made;
END $$;
