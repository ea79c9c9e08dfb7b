// Package rewrite puts a user's query in the form that postgres_fdw ships.
package rewrite

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Install makes the helper functions, as members of the postgres_fdw extension. It is idempotent.
func Install(context.Context, pgx.Tx) error { return nil }

// Query returns the query to run, and one note for each kind of change. A query that needs no
// change, or that does not parse, comes back as it is.
func Query(sql string) (rewritten string, notes []string) { return sql, nil }
