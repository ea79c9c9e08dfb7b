-- name: versions
SELECT toInt64(sum(versions)), toInt64(countIf(live)) FROM (
    SELECT count() AS versions, argMax({{.Live}}, {{.Version}}) AS live
    FROM {{ident .Database (print .Prefix "stations")}} GROUP BY station_key)

-- name: parts
SELECT toInt64(count()) FROM system.parts WHERE database = {{literal .Database}} AND table = {{literal (print .Prefix "stations")}} AND active

-- name: merge
OPTIMIZE TABLE ny_citibike.stations FINAL
