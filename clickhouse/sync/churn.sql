-- name: versions
SELECT toInt64(sum(versions)), toInt64(countIf(deleted = 0)) FROM (
    SELECT count() AS versions, argMax(_peerdb_is_deleted, _peerdb_version) AS deleted
    FROM ny_citibike.stations GROUP BY station_key)

-- name: parts
SELECT toInt64(count()) FROM system.parts WHERE database = 'ny_citibike' AND table = 'stations' AND active

-- name: merge
OPTIMIZE TABLE ny_citibike.stations FINAL
