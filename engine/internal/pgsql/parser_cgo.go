//go:build cgo

package pgsql

import pg "github.com/pganalyze/pg_query_go/v6"

// Parse returns the raw tree of any number of statements.
func Parse(sql string) (*pg.ParseResult, error) { return pg.Parse(sql) }

// Deparse writes a tree as SQL.
func Deparse(tree *pg.ParseResult) (string, error) { return pg.Deparse(tree) }
