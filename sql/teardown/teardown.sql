-- name: stop_route
UPDATE ny_citibike_ctl.routes SET wanted = false, generation = generation + 1 WHERE name = {{literal .}}

-- name: unschedule
SELECT cron.unschedule(jobid) FROM cron.job WHERE jobname = {{literal .}}

-- name: deactivate
SELECT cron.alter_job(jobid, active => false) FROM cron.job WHERE jobname = {{literal .}}

-- name: drop_slot
SELECT pg_drop_replication_slot({{literal .}})
