-- name: begin
SELECT ny_citibike_ctl.begin_sync();

-- name: merge
SELECT ny_citibike_ctl.merge_staged($1);

-- name: on_mark
SELECT mark, (SELECT count(*) FROM ny_citibike.station_status WHERE polled_at = mark)
FROM (SELECT max(polled_at) AS mark FROM ny_citibike.station_status) AS newest;
