-- name: host
SYSTEM START LISTEN QUERIES ALL; SELECT sleepEachRow(0.1) FROM system.numbers SETTINGS max_block_size = 1 FORMAT Null

-- name: shut_down
KILL QUERY WHERE user = '' AND query LIKE 'SELECT sleepEachRow%' ASYNC
