-- Real trips, from the publisher's files. `load` makes a partition for each New York month.
CREATE TABLE ny_citibike.trip_history (
    ride_id            text COLLATE "C" NOT NULL,
    started_at         timestamptz NOT NULL,
    ended_at           timestamptz,
    start_station_key  bigint,
    end_station_key    bigint,
    start_lat          double precision,
    start_lng          double precision,
    end_lat            double precision,
    end_lng            double precision,
    -- The file's own figure where it has one, and otherwise ended_at less started_at.
    duration_s         integer,
    start_station_id   text,
    start_station_name text,
    end_station_id     text,
    end_station_name   text,
    rideable_type      text,
    member_casual      text,
    -- Only the layouts from before 2021 have these three.
    bike_id            text,
    birth_year         smallint,
    gender             smallint,
    PRIMARY KEY (ride_id, started_at)
) PARTITION BY RANGE (started_at);

-- Running loads, for other processes to show. A load that was killed stops renewing seen_at.
CREATE UNLOGGED TABLE ny_citibike_ctl.loads (
    load_id  uuid PRIMARY KEY,
    seen_at  timestamptz NOT NULL DEFAULT now(),
    progress jsonb NOT NULL
);
