-- name: has_versions
EXISTS TABLE ny_citibike._migrations

-- name: version
SELECT max(version) FROM ny_citibike._migrations

-- name: record
INSERT INTO ny_citibike._migrations (version) SELECT {version:UInt32}

-- name: nodes
SELECT shard_num, host_name, port, is_local FROM system.clusters WHERE cluster = ? ORDER BY shard_num, replica_num

-- name: server_version
SELECT version()
