-- name: running
SELECT progress FROM ny_citibike_ctl.loads
WHERE seen_at > now() - interval '10 seconds'
ORDER BY (progress ->> 'started_at')::timestamptz

-- name: publish
INSERT INTO ny_citibike_ctl.loads (load_id, progress) VALUES ($1, $2)
ON CONFLICT (load_id) DO UPDATE SET progress = excluded.progress, seen_at = now()

-- name: withdraw
DELETE FROM ny_citibike_ctl.loads WHERE load_id = $1 OR seen_at < now() - interval '1 hour'
