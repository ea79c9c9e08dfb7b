-- name: names
-- ClickHouse names the slot after its database's UUID, and drops any slot of that name. This UUID
-- makes the name one that nothing else would choose, and that Postgres alone can tell.
SELECT md5('ny_citibike_materialized ' || current_database())::uuid::text,
       current_database(), (current_database() || '_ch_publication')::name::text

-- name: read
-- ClickHouse keeps the connection that made the slot until its last table is copied.
SELECT EXISTS (SELECT FROM pg_publication WHERE pubname = $1),
       coalesce((SELECT obj_description(oid, 'pg_publication') FROM pg_publication WHERE pubname = $1), ''),
       EXISTS (SELECT FROM pg_stat_activity WHERE backend_type = 'walsender' AND position($2 IN query) > 0)

-- name: mark
COMMENT ON PUBLICATION {{ident .Publication}} IS {{literal .Mark}}

-- name: drop_publication
DROP PUBLICATION IF EXISTS {{ident .}}

-- name: copy_slot
SELECT pg_copy_logical_replication_slot($1, $2)

-- name: pending
-- ClickHouse moves its slot only past changes of its own tables, so the slot's position does not tell.
SELECT EXISTS (SELECT FROM pg_logical_slot_peek_binary_changes($1, $2::pg_lsn, 1, 'proto_version', '1', 'publication_names', quote_ident($3)))

-- name: identity
ALTER TABLE {{ident .Schema .Name}} REPLICA IDENTITY DEFAULT

-- name: zone
-- The zone of a session that sets none, whether it is UTC all year, and the statement that makes it so.
SELECT current_setting('timezone'),
       extract(timezone FROM timestamptz '2020-01-01') = 0 AND extract(timezone FROM timestamptz '2020-07-01') = 0,
       format('ALTER ROLE %I IN DATABASE %I SET timezone = ''UTC''', current_user, current_database())
