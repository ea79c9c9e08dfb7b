-- name: clock
SELECT now64(3)

-- name: grant
CHECK GRANT {{.}}
