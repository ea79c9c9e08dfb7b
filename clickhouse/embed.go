// Package clickhouse holds the ClickHouse side of the pipeline as files: tables, views and the
// engine's statements.
package clickhouse

import "embed"

// Files holds every .sql file, one folder deep. Its layout is not part of the stable interface.
//
//go:embed */*.sql
var Files embed.FS
