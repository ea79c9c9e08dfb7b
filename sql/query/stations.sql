-- name: all
SELECT s.station_key, s.station_id, coalesce(s.name, ''),
       s.geom IS NOT NULL, coalesce(ST_Y(s.geom), 0), coalesce(ST_X(s.geom), 0),
       s.capacity, f.num_bikes_available, f.num_ebikes_available, f.num_docks_available,
       (f.is_installed AND f.is_renting) IS FALSE
FROM ny_citibike.stations s
LEFT JOIN (
    -- An adopted deployment can hold an observation twice.
    SELECT DISTINCT ON (station_key) *
    FROM ny_citibike.station_status
    WHERE polled_at = (SELECT max(polled_at) FROM ny_citibike.station_status)
    ORDER BY station_key, status_id DESC
) AS f USING (station_key)
ORDER BY s.station_key;

-- name: newest
SELECT coalesce(max(polled_at), now()) FROM ny_citibike.station_status;

-- name: day
SELECT polled_at, num_bikes_available, num_ebikes_available, num_docks_available
FROM station_status
WHERE station_key = {{.Key}}
  AND polled_at > {{literal .Since}}
  AND num_bikes_available IS NOT NULL
ORDER BY polled_at;

-- name: neighbours
SELECT s.station_key, coalesce(s.name, s.station_id),
       ST_Distance(s.geom::geography, here.geom::geography, false) AS meters, f.bikes
FROM ny_citibike.stations AS here
JOIN ny_citibike.stations AS s ON s.station_key <> here.station_key AND s.geom IS NOT NULL
JOIN (
    SELECT station_key, max(num_bikes_available) AS bikes
    FROM ny_citibike.station_status
    WHERE polled_at = (SELECT max(polled_at) FROM ny_citibike.station_status)
      AND num_bikes_available > 0 AND (is_installed AND is_renting) IS NOT FALSE
    GROUP BY station_key
) AS f ON f.station_key = s.station_key
WHERE here.station_key = $1 AND here.geom IS NOT NULL
ORDER BY meters, s.station_key
LIMIT 5;
