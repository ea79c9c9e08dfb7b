-- name: tables
SELECT root.relname::text, coalesce(sum(pg_total_relation_size(part.oid)), 0)::bigint,
       sum(CASE WHEN part.relkind = 'r' THEN greatest(pg_stat_get_live_tuples(part.oid), part.reltuples::bigint) ELSE 0 END)::bigint
FROM pg_class part
JOIN pg_namespace n ON n.oid = part.relnamespace
JOIN pg_class root ON root.oid = coalesce(pg_partition_root(part.oid), part.oid)
WHERE n.nspname = 'ny_citibike' AND part.relkind IN ('r', 'p')
GROUP BY 1 ORDER BY 2 DESC, 1;

-- name: oldest_sample
SELECT extract(epoch FROM now() - taken_at)::double precision, bytes
FROM ny_citibike_ctl.disk_samples WHERE taken_at > now() - interval '1 day' ORDER BY taken_at LIMIT 1;

-- name: sample
WITH expired AS (DELETE FROM ny_citibike_ctl.disk_samples WHERE taken_at < now() - interval '1 day')
INSERT INTO ny_citibike_ctl.disk_samples VALUES (now(), $1);
