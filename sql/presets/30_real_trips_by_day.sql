-- Real trips by day
-- Trips from the published files, for the latest 60 days that have any. Empty until `citibike-tui load` has run.
SELECT (started_at AT TIME ZONE 'America/New_York')::date AS day, count(*) AS real_trips
FROM trip_history
GROUP BY 1
ORDER BY 1 DESC
LIMIT 60
