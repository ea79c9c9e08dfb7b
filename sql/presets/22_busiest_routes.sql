-- Busiest routes
-- The pairs of stations with the most simulated trips. Both joins run in ClickHouse.
SELECT a.name AS origin, b.name AS destination, count(*) AS simulated_trips
FROM sim_trips t
JOIN stations a ON a.station_key = t.start_station_key
JOIN stations b ON b.station_key = t.end_station_key
GROUP BY 1, 2
ORDER BY 3 DESC, 1, 2
LIMIT 10
