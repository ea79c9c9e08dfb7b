-- name: old_days
SELECT groupUniqArray(partition_id) FROM system.parts
WHERE database = 'ny_citibike' AND table = 'gbfs_status' AND active
  AND partition_id < toString(toYYYYMMDD(toDateTime({cutoff:UInt32}, 'UTC')))

-- name: drop_day
ALTER TABLE ny_citibike.gbfs_status DROP PARTITION ID {{literal .}}

-- name: has_old
SELECT count() > 0 FROM ny_citibike.gbfs_status WHERE polled_at < toDateTime({cutoff:UInt32})

-- name: delete_old
ALTER TABLE ny_citibike.gbfs_status DELETE WHERE polled_at < toDateTime({{.}}) SETTINGS mutations_sync = 1

-- name: tombstones
SELECT toInt64(countIf(_peerdb_is_deleted = 1)), toInt64(count()), toInt64(maxIf({{ident .Key}}, _peerdb_is_deleted = 1))
FROM {{ident "ny_citibike" .Name}}

-- name: next_tombstone
SELECT toInt64(min({{ident .Key}})) FROM {{ident "ny_citibike" .Name}}
WHERE _peerdb_is_deleted = 1 AND {{ident .Key}} > {after:Int64}

-- name: purge
ALTER TABLE {{ident "ny_citibike" .Name}} DELETE
WHERE 0{{range .Ranges}} OR {{ident $.Key}} BETWEEN {{index . 0}} AND {{index . 1}}{{end}}
SETTINGS mutations_sync = 1
