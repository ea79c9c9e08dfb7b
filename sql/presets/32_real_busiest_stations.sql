-- Real busiest stations
-- Where most loaded trips began, by the files' own station names, so that stations the feed no longer lists count too.
SELECT start_station_name AS station, count(*) AS real_trips
FROM trip_history
WHERE start_station_name IS NOT NULL
GROUP BY 1
ORDER BY 2 DESC, 1
LIMIT 20
