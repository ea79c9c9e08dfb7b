-- name: inspect
SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'ny_citibike_ctl'),
       EXISTS (SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
               WHERE n.nspname = 'ny_citibike' AND c.relname IN ('stations', 'station_status')),
       EXISTS (SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
               WHERE n.nspname = 'ny_citibike_ctl' AND c.relname = 'store');

-- name: lock
SELECT pg_advisory_lock(hashtext('ny_citibike_ctl.migrate'));

-- name: control_schema
CREATE SCHEMA IF NOT EXISTS ny_citibike_ctl;

-- name: feed
SELECT coalesce(feed, '') FROM ny_citibike_ctl.store;

-- name: claim_feed
UPDATE ny_citibike_ctl.store SET feed = $1 WHERE feed IS NULL;

-- name: scheduler
SELECT scheduler FROM ny_citibike_ctl.store;

-- name: set_scheduler
UPDATE ny_citibike_ctl.store SET scheduler = $1 WHERE scheduler <> $1;

-- name: first_start
ALTER ROLE citibike PASSWORD {{literal .Password}};
CREATE DATABASE citibike;

-- name: server_version
SELECT split_part(current_setting('server_version'), ' ', 1);
