-- Member against casual
-- How many simulated trips each kind of rider takes, and how long and far they are.
SELECT member_casual AS rider,
       count(*) AS simulated_trips,
       round(avg(duration_s) / 60, 1) AS minutes,
       round(avg(meters)) AS meters
FROM sim_trips
GROUP BY 1
ORDER BY 1
