-- Age is counted back from the high-water mark, or from now if that is earlier. So the newest
-- snapshot is never old, and neither a recording nor a pipeline that stood still loses its rows.

-- name: landing_cutoff
SELECT extract(epoch FROM least(max(polled_at), now()) - $1::interval)::bigint
FROM ny_citibike.station_status HAVING max(polled_at) IS NOT NULL;

-- name: fact_cutoff
-- Route 3 still needs every snapshot from its own mark on.
SELECT least(mark, least((SELECT max(polled_at) FROM ny_citibike.station_status), now()) - $1::interval)
FROM ny_citibike_ctl.trips WHERE mark IS NOT NULL;

-- name: delete
DELETE FROM {{ident "ny_citibike" .Name}}
WHERE ctid = ANY (ARRAY(SELECT ctid FROM {{ident "ny_citibike" .Name}} WHERE {{ident .Time}} < $1 ORDER BY {{ident .Time}} LIMIT $2));

-- name: next_key
SELECT min({{ident .Key}}) FROM {{ident "ny_citibike" .Name}} WHERE {{ident .Key}} >= $1;
