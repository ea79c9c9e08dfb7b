-- Writes $1 megabytes of WAL that belong to no table, as the other work on a busy server would.
SELECT count(pg_logical_emit_message(true, 'citibike_demo', repeat('x', 1000000)))
FROM generate_series(1, $1::int)
