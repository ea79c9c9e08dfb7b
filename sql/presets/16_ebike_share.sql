-- E-bike share
-- E-bikes as a percentage of the bikes on offer, for each of the latest 48 hours.
SELECT date_trunc('hour', polled_at) AS hour,
       round(100.0 * sum(num_ebikes_available) / sum(num_bikes_available), 1) AS ebike_percent
FROM station_status
WHERE num_bikes_available > 0
GROUP BY 1
ORDER BY 1 DESC
LIMIT 48
