-- name: create
CREATE TABLE IF NOT EXISTS ny_citibike._mirror_ledger (
    revision UInt64,
    document String CODEC(ZSTD(1))
)
ENGINE = ReplacingMergeTree(revision)
ORDER BY tuple()
{{.}}
COMMENT 'How far the mirror has got. Without it, every table is copied again.'

-- name: read
SELECT revision, document FROM ny_citibike._mirror_ledger
ORDER BY revision DESC LIMIT 1
SETTINGS select_sequential_consistency = 1, max_threads = 1

-- name: write
INSERT INTO ny_citibike._mirror_ledger (revision, document) VALUES
