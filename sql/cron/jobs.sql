-- name: availability
SELECT EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_cron'),
       coalesce((SELECT setting FROM pg_settings WHERE name = 'cron.database_name'), ''), current_database();

-- name: install
-- The two jobs are started at the same moment.
SELECT pg_advisory_xact_lock(x'62696b65'::int, 15);
CREATE EXTENSION IF NOT EXISTS pg_cron;

-- name: job
SELECT jobid, schedule, command, active FROM cron.job WHERE jobname = $1 ORDER BY active DESC, jobid LIMIT 1;

-- name: runs
-- pg_cron never trims this table and indexes only runid, so the search is kept to its end.
SELECT start_time, extract(epoch FROM end_time - start_time)::double precision, status = 'failed', coalesce(return_message, '')
FROM cron.job_run_details
WHERE jobid = $1 AND status IN ('succeeded', 'failed') AND runid > (SELECT max(runid) FROM cron.job_run_details) - 5000
ORDER BY runid DESC LIMIT 60;

-- name: schedule
SELECT cron.schedule($1, '* * * * *', $2);

-- name: unschedule
SELECT cron.unschedule($1::bigint);

-- name: set_active
SELECT cron.alter_job($1, active => $2);

-- name: sync
CALL ny_citibike.sync_from_clickhouse()

-- name: trips
CALL ny_citibike.sim_trips_from_status()

-- name: prune
DELETE FROM cron.job_run_details WHERE command = ANY ($1) AND end_time < now() - interval '2 days';
