-- name: landing
SELECT toInt64(toUnixTimestamp(max(polled_at))) FROM ny_citibike.gbfs_status

-- name: backlog
SELECT toInt64(count()), toInt64(toUnixTimestamp(min(polled_at))) FROM ny_citibike.gbfs_status
WHERE polled_at > toDateTime({mark:UInt32})

-- name: out_of_order
SELECT groupUniqArray(polled_at) FROM ny_citibike.gbfs_status WHERE _out_of_order

-- name: mirror
-- Keys rise with polled_at, so the last few rows tell, however long the table is.
SELECT toInt64(ifNull(toUnixTimestamp(max(polled_at)), 0)) FROM {{ident .Database (print .Prefix "station_status")}}
WHERE status_id > (SELECT max(status_id) FROM {{ident .Database (print .Prefix "station_status")}}) - 1000 AND {{.Live}}
