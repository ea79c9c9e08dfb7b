-- name: read
-- Changes are published partition by partition, since Postgres says nothing of
-- a truncated partition when it publishes them through their root.
SELECT oid, pubinsert AND pubupdate AND pubdelete AND pubtruncate AND NOT pubviaroot,
       to_jsonb(p) @> '{"pubgencols": "n"}'
FROM pg_publication p WHERE pubname = $1

-- name: create
CREATE PUBLICATION {{ident .}}

-- name: complete
ALTER PUBLICATION {{ident .}} SET (publish = 'insert, update, delete, truncate', publish_via_partition_root = false)

-- name: generated
-- From version 18, an update fails where REPLICA IDENTITY FULL takes in a column that is not published.
ALTER PUBLICATION {{ident .}} SET (publish_generated_columns = stored)

-- name: add
ALTER PUBLICATION {{ident .Publication}} ADD TABLE ONLY {{ident .Schema .Name}}

-- name: remove
ALTER PUBLICATION {{ident .Publication}} DROP TABLE ONLY {{ident .Schema .Name}}

-- name: drop
DROP PUBLICATION IF EXISTS {{ident .}}

-- name: identity
ALTER TABLE {{.Schema}}.{{ident .Name}} REPLICA IDENTITY FULL

-- name: impatient
-- DDL that waits for its lock makes every later query on the table wait too.
SET LOCAL lock_timeout = '1s'
