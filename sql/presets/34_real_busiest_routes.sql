-- Real busiest routes
-- The pairs of stations with the most loaded trips, by the files' own station names.
SELECT start_station_name AS origin, end_station_name AS destination, count(*) AS real_trips
FROM trip_history
WHERE start_station_name IS NOT NULL AND end_station_name IS NOT NULL
GROUP BY 1, 2
ORDER BY 3 DESC, 1, 2
LIMIT 20
