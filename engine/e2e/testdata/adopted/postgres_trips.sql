-- Its trips, with no max_gap_s and no seed.
CREATE TABLE ny_citibike.sim_params (decay_m double precision, neighbours integer, observed_scale double precision);
INSERT INTO ny_citibike.sim_params VALUES (1500, 60, 0.55);
CREATE TABLE ny_citibike.sim_trips (
    trip_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, started_at timestamptz NOT NULL, ended_at timestamptz NOT NULL,
    start_station_key bigint, end_station_key bigint, duration_s integer, meters integer, rideable_type text, member_casual text, source text);
ALTER PUBLICATION ny_citibike_pub ADD TABLE ny_citibike.sim_trips;
CREATE PROCEDURE ny_citibike.sim_tick() LANGUAGE sql AS 'SELECT 1';
SELECT cron.schedule('ny_citibike-simtrips', '* * * * *', 'CALL ny_citibike.sim_tick()');
