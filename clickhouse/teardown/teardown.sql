-- name: drop_view
DROP VIEW IF EXISTS {{ident "ny_citibike" .}}
