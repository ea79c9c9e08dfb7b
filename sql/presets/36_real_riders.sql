-- Real riders and bikes
-- Loaded trips by kind of rider and of bike, without those that end before they start. Older files name no kind of bike.
SELECT member_casual AS rider, rideable_type AS bike, count(*) AS real_trips, round(avg(duration_s) / 60, 1) AS minutes
FROM trip_history
WHERE duration_s >= 0
GROUP BY 1, 2
ORDER BY 3 DESC, 1, 2
