-- Empty and full stations
-- The stations most often seen with no bike to take, or no dock to return one to.
SELECT s.name,
       count(*) FILTER (WHERE f.num_bikes_available = 0) AS seen_empty,
       count(*) FILTER (WHERE f.num_docks_available = 0) AS seen_full,
       count(*) AS observations
FROM station_status f
JOIN stations s USING (station_key)
WHERE f.is_installed
GROUP BY s.name
ORDER BY count(*) FILTER (WHERE f.num_bikes_available = 0 OR f.num_docks_available = 0) DESC, 1
LIMIT 20
