-- name: settings
-- A transaction waits, idle, for its turn to merge, and a merge takes as long as its file needs.
SELECT set_config('statement_timeout', '0', true),
       set_config('idle_in_transaction_session_timeout', '0', true),
       set_config('lock_timeout', '0', true),
       set_config('jit', 'off', true),
       (SELECT set_config(name, '0', true) FROM pg_settings WHERE name = 'transaction_timeout')

-- name: watch_client
-- Without it, the merge of a load that was killed runs on, and holds its locks, to no purpose.
SET client_connection_check_interval = '1s'

-- name: copy
COPY pg_temp.stage FROM STDIN (FORMAT binary)

-- name: take_turn
SELECT pg_advisory_xact_lock(hashtextextended('citibike-tui load ' || $1, 0))
