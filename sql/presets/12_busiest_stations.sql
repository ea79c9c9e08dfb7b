-- Busiest stations
-- The stations where the most simulated trips start.
SELECT s.name, count(*) AS simulated_departures
FROM sim_trips t
JOIN stations s ON s.station_key = t.start_station_key
GROUP BY s.name
ORDER BY 2 DESC, 1
LIMIT 20
