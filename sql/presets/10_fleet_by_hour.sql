-- Fleet by hour
-- Bikes and free docks at the average station, by hour of the day in UTC.
SELECT extract(hour FROM polled_at)::int AS hour_utc,
       round(avg(num_bikes_available), 1) AS bikes,
       round(avg(num_docks_available), 1) AS docks,
       count(*) AS observations
FROM station_status
GROUP BY 1
ORDER BY 1
