-- On a cluster, a table's rows are in <name>_local on each node.
SELECT if({sharded:UInt8}, replaceRegexpOne(table, '_local$', ''), table) AS name,
       toInt64(sum(bytes_on_disk)), toInt64(sum(rows)), toInt64(count()),
       toInt64(sum(data_uncompressed_bytes)), toInt64(sum(data_compressed_bytes))
FROM system.parts
WHERE database IN ('ny_citibike', 'ny_citibike_materialized') AND active AND table NOT LIKE '\\_%' AND table NOT LIKE '.%'
GROUP BY name
