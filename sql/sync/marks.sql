-- name: mark
SELECT max(polled_at) FROM ny_citibike.station_status;

-- name: late
-- $1 holds the snapshots that landed out of order. The sync took those that it reached in time.
SELECT count(*) FROM unnest($1::timestamptz[]) AS landed (polled_at)
WHERE polled_at < $2
  AND (SELECT true FROM ny_citibike.station_status s WHERE s.polled_at = landed.polled_at LIMIT 1) IS NULL;
