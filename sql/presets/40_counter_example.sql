-- The counter-example
-- One table is swapped for its local twin, so every status row crosses to be joined in Postgres.
-- Delete "ny_citibike." and run it again.
SELECT s.name, round(avg(f.num_bikes_available), 1) AS bikes
FROM station_status f
JOIN ny_citibike.stations s USING (station_key)
GROUP BY s.name
ORDER BY 2 DESC NULLS LAST, 1
LIMIT 10
