-- name: batch_end
-- The snapshot in which a batch becomes full, or 0 if the whole backlog fits.
SELECT toUnixTimestamp(max(polled_at)) FROM (
    SELECT polled_at FROM ny_citibike.gbfs_status
    WHERE polled_at > toDateTime({mark:UInt32})
    ORDER BY polled_at LIMIT 1 OFFSET {rows:UInt32})

-- name: status
SELECT station_id, polled_at, last_reported, num_bikes_available, num_ebikes_available, num_docks_available,
       num_bikes_disabled, num_docks_disabled, is_installed, is_renting, is_returning
FROM ny_citibike.gbfs_status FINAL
WHERE polled_at >= toDateTime({mark:UInt32}) AND polled_at <= toDateTime({through:UInt32})
SETTINGS max_block_size = 8192

-- name: stations
SELECT station_id, name, short_name, lat, lon, capacity, region_id FROM ny_citibike.gbfs_stations FINAL

-- name: behind
SELECT (SELECT max(polled_at) FROM ny_citibike.gbfs_status) > toDateTime({mark:UInt32})
    OR (SELECT uniqExact(station_id) FROM ny_citibike.gbfs_status WHERE polled_at = toDateTime({mark:UInt32})) > {rows:UInt64}
