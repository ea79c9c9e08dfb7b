-- name: statistics
SELECT coalesce(sum(n_tup_upd), 0)::bigint, coalesce(sum(n_dead_tup), 0)::bigint
FROM pg_stat_user_tables WHERE relid = 'ny_citibike.stations'::regclass;

-- name: rate
SELECT coalesce(sum(rewrites), 0)::bigint, coalesce(sum(needless), 0)::bigint,
       array_agg(coalesce(rewrites, 0) ORDER BY minute), (SELECT rewriting FROM ny_citibike_ctl.feed)
FROM generate_series(date_trunc('minute', now()) - interval '59 minutes', now(), interval '1 minute') AS minute
LEFT JOIN ny_citibike_ctl.station_churn USING (minute);

-- name: most_changed
SELECT coalesce(name, station_id), versions
FROM (SELECT station_key, count(*) AS versions FROM ny_citibike_ctl.station_versions
      GROUP BY station_key ORDER BY versions DESC, station_key LIMIT 5) AS most
JOIN ny_citibike.stations USING (station_key)
ORDER BY versions DESC, station_key;

-- name: versions
SELECT written_at, (
    SELECT coalesce(jsonb_agg(jsonb_build_object('column', key, 'old', value -> 0, 'new', value -> 1) ORDER BY key), '[]')
    FROM jsonb_each(changes))
FROM ny_citibike_ctl.station_versions
WHERE station_key = $1
ORDER BY version_id DESC LIMIT 20;

-- name: set_rewriting
UPDATE ny_citibike_ctl.feed SET rewriting = $1;
