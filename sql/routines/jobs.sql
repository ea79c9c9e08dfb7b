-- What the two pg_cron procedures share.

-- can_commit is false in a pg_cron background worker, where a procedure may not end its transaction.
CREATE OR REPLACE FUNCTION ny_citibike_ctl.can_commit() RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT backend_type = 'client backend' FROM pg_stat_get_activity(pg_backend_pid())
$$;

-- record_tick shows a job's tick in the console, in the same place as a tick of the engine.
CREATE OR REPLACE FUNCTION ny_citibike_ctl.record_tick(route text, written bigint, began timestamptz) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO ny_citibike_ctl.activity AS a (name, ready, detail, error, last_run, seconds, recent)
    VALUES (route, true, '', '', clock_timestamp(), extract(epoch FROM clock_timestamp() - began), ARRAY[written])
    ON CONFLICT (name) DO UPDATE
    SET (last_run, seconds, recent) = (excluded.last_run, excluded.seconds, a.recent[cardinality(a.recent) - 28:] || written)
$$;
