-- name: database
CREATE DATABASE IF NOT EXISTS ny_citibike

-- name: create
CREATE TABLE {{ident .Database .Name}} (
{{- range .Columns}}
    {{ident .Name}} {{.Type}} CODEC({{.Codec}}),
{{- end}}
    _peerdb_version    UInt64 DEFAULT 0 CODEC(Delta, ZSTD(1)),
    _peerdb_is_deleted UInt8 DEFAULT 0 CODEC(ZSTD(1)),
    _peerdb_synced_at  DateTime64(9, 'UTC') DEFAULT now64() CODEC(ZSTD(1))
)
ENGINE = ReplacingMergeTree(_peerdb_version, _peerdb_is_deleted)
{{with .PartitionBy}}PARTITION BY {{.}}{{end}}
ORDER BY ({{.OrderBy}})
{{.Settings}}
COMMENT {{literal .Comment}}

-- name: durable
-- An insert is on disk when it returns, and so is a merge, which lets the parts
-- that it replaced go early: a trickle of inserts leaves many.
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30

-- name: merge_widely
-- Merging a few parts at a time would write a copy's rows again and again while it still needs the CPU.
ALTER TABLE {{.}} MODIFY SETTING min_parts_to_merge_at_once = 32

-- name: merge_as_usual
ALTER TABLE {{.}} RESET SETTING min_parts_to_merge_at_once

-- name: distribute
CREATE OR REPLACE TABLE {{ident .Database .Name}} AS {{ident .Database .Local}}
ENGINE = Distributed({{literal .Cluster}}, {{literal .Database}}, {{literal .Local}}, cityHash64({{.Key}}))
COMMENT {{literal .Comment}}

-- name: insert
INSERT INTO {{.Table}} ({{join .Columns ", "}}) VALUES

-- name: delete_before
-- Unlike TRUNCATE, this is harmless when it is replayed or arrives late.
ALTER TABLE {{.Table}} DELETE WHERE _peerdb_version < {{.Version}} SETTINGS mutations_sync = 2

-- name: add_column
ALTER TABLE {{.Table}} ADD COLUMN IF NOT EXISTS {{ident .Column.Name}} {{.Column.Type}}
{{with .Default}}DEFAULT CAST({{.}} AS {{$.Column.Type}}){{end}} CODEC({{.Column.Codec}}) AFTER {{ident .After}}

-- name: print_value
SELECT toString(assumeNotNull({{ident .}})) AS text FROM _data

-- name: retype_column
ALTER TABLE {{.Table}} MODIFY COLUMN {{ident .Column.Name}} {{.Column.Type}} SETTINGS alter_sync = 0

-- name: exchange
EXCHANGE TABLES {{.From}} AND {{.To}}

-- name: rename
RENAME TABLE {{.From}} TO {{.To}}

-- name: drop
DROP TABLE IF EXISTS {{.}} SYNC SETTINGS max_table_size_to_drop = 0

-- name: list
SELECT name, comment, position(create_table_query, '_peerdb_version') > 0 AND engine NOT LIKE '%View' AS versioned
FROM system.tables WHERE database = 'ny_citibike'

-- name: rows
SELECT name, coalesce(total_rows, 0) FROM system.tables WHERE database = 'ny_citibike' AND engine LIKE '%MergeTree'

-- name: server
SELECT (SELECT count() FROM system.settings WHERE name = 'cloud_mode' AND value = '1') > 0,
       (SELECT count() FROM system.clusters WHERE cluster = {cluster:String} AND replica_num > 1) > 0

-- name: clock_versions
-- PeerDB's versions are nanoseconds since 1970, far above any position in the WAL.
SELECT toUInt8(1) AS found FROM {{.}} WHERE _peerdb_version > 1000000000000000000 LIMIT 1

-- name: fence
SELECT 1 AS one
