-- name: versioned
-- The tables that PeerDB or ClickPipes made, or a product that follows their shape.
SELECT c.table, any(t.engine) = 'Distributed', toInt64(ifNull(any(t.total_rows), 0)), groupArray(c.name)
FROM (SELECT table, name FROM system.columns WHERE database = 'ny_citibike') AS c
JOIN (SELECT name, engine, total_rows FROM system.tables WHERE database = 'ny_citibike') AS t ON t.name = c.table
WHERE t.engine LIKE '%ReplacingMergeTree' OR t.engine = 'Distributed'
GROUP BY c.table
HAVING countIf(c.name IN ('_peerdb_version', '_peerdb_is_deleted')) = 2
