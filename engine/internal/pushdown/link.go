// Package pushdown is route 5: foreign tables through which Postgres asks ClickHouse.
package pushdown

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
)

// Transport is what carries route 5.
type Transport string

// The transports.
const (
	None         Transport = ""
	Bridge       Transport = "bridge"
	PGClickHouse Transport = "pg_clickhouse"
)

var errUnbuilt = errors.New("this build does not have route 5")

// Link is route 5. Its methods work from any process.
type Link struct {
	Servers *db.Servers
	Copies  func(context.Context) ([]mirror.Table, error)
	Changed <-chan struct{}
}

// Rewritten is a query in the form that postgres_fdw ships.
type Rewritten struct {
	SQL   string
	Notes []string
}

// Transport reads the transport from the foreign server.
func (l *Link) Transport(context.Context) (Transport, error) { return None, nil }

// Rewrite replaces the calls that postgres_fdw does not ship.
func (l *Link) Rewrite(_ context.Context, sql string) (Rewritten, error) {
	return Rewritten{SQL: sql}, nil
}

// ClickHouseSQL gives the text that ClickHouse receives for a plan's Remote SQL.
func (l *Link) ClickHouseSQL(context.Context, string) (string, error) { return "", errUnbuilt }

// Refusals lists what the bridge has declined in this transaction.
func (l *Link) Refusals(context.Context, pgx.Tx) ([]string, error) { return nil, nil }

// Refused reads the construct from the error of a filter that cannot be translated.
func Refused(error) (construct string, ok bool) { return "", false }
