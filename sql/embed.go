// Package sql holds the Postgres side of the pipeline as files: migrations, routines, the engine's
// statements and the preset queries.
package sql

import "embed"

// Files holds every .sql file, one folder deep. Its layout is not part of the stable interface.
//
//go:embed */*.sql
var Files embed.FS
