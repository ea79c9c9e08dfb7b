-- name: columns
SELECT c.database, c.table, c.name, c.type, t.engine, coalesce(t.total_rows, 0)
FROM system.columns AS c
JOIN (SELECT database, name, engine, total_rows FROM system.tables WHERE has({databases:Array(String)}, database)) AS t
    ON t.database = c.database AND t.name = c.table
WHERE has({databases:Array(String)}, c.database)
ORDER BY c.database, c.table, c.position

-- name: zones
-- A name without a slash may be an abbreviation to Postgres, as CET is, and then has no summer time.
SELECT groupArray(time_zone) FROM system.time_zones WHERE time_zone LIKE '%/%' OR time_zone IN ('UTC', 'GMT')
