-- name: has_versions
EXISTS TABLE ny_citibike._migrations

-- name: version
SELECT max(version) FROM ny_citibike._migrations

-- name: record
INSERT INTO ny_citibike._migrations (version) SELECT {version:UInt32}
