-- Trips by hour
-- Simulated trips by the hour at which they start, on New York's clock.
SELECT extract(hour FROM started_at AT TIME ZONE 'America/New_York')::int AS hour_new_york,
       count(*) AS simulated_trips,
       round(avg(duration_s) / 60, 1) AS minutes
FROM sim_trips
GROUP BY 1
ORDER BY 1
