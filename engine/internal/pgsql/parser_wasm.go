//go:build !cgo

package pgsql

import (
	pg "github.com/pganalyze/pg_query_go/v6"
	wasm "github.com/wasilibs/go-pgquery"
)

// Parse returns the raw tree of any number of statements.
func Parse(sql string) (*pg.ParseResult, error) { return wasm.Parse(sql) }

// Deparse writes a tree as SQL.
func Deparse(tree *pg.ParseResult) (string, error) { return wasm.Deparse(tree) }
