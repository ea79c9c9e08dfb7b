CREATE EXTENSION IF NOT EXISTS postgis;
CREATE SCHEMA IF NOT EXISTS ny_citibike;

-- A store keeps one feed for good, so that made-up and real rows never mix.
CREATE TABLE ny_citibike_ctl.store (
    only_row       boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    feed           text,
    teardown_began timestamptz,
    -- sync.scheduler of the engine that started last.
    scheduler      text NOT NULL DEFAULT 'engine'
);
INSERT INTO ny_citibike_ctl.store DEFAULT VALUES;

-- Every start or stop raises generation; the leader copies it to applied once it has acted.
CREATE TABLE ny_citibike_ctl.routes (
    name       text PRIMARY KEY,
    wanted     boolean NOT NULL DEFAULT true,
    generation bigint  NOT NULL DEFAULT 1,
    applied    bigint  NOT NULL DEFAULT 0,
    -- The run of the server on which the wish was applied.
    epoch      text    NOT NULL DEFAULT '',
    -- Someone stopped or dropped the route's view or job directly.
    by_hand    boolean NOT NULL DEFAULT false
);
INSERT INTO ny_citibike_ctl.routes (name) VALUES ('feed'), ('sync'), ('trips'), ('mirror'), ('pushdown');

-- What the leader's routes last did, for other processes to show. Unlogged, since it changes with
-- every tick and would otherwise feed the very slot lag that the console reports.
CREATE UNLOGGED TABLE ny_citibike_ctl.activity (
    name     text PRIMARY KEY,
    ready    boolean NOT NULL,
    detail   text    NOT NULL,
    error    text    NOT NULL,
    last_run timestamptz,
    seconds  double precision NOT NULL,
    recent   bigint[]
);
