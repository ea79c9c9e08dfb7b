-- name: read
SELECT frame, stalled FROM ny_citibike_ctl.feed;

-- name: set_frame
UPDATE ny_citibike_ctl.feed SET frame = $1 WHERE frame <> $1;

-- name: set_zone
UPDATE ny_citibike_ctl.feed SET time_zone = $1 WHERE time_zone <> $1 AND $1 <> '';

-- name: set_stalled
UPDATE ny_citibike_ctl.feed SET stalled = $1;
