// Package pushdown is route 5: foreign tables through which Postgres asks ClickHouse.
//
// The route makes the foreign server when it starts, and then has the foreign tables follow the
// mirror's. With pg_clickhouse that is all. Otherwise the server is one of postgres_fdw, and the
// route also runs the bridge that it connects to.
package pushdown

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/bridge"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/translate"
	"github.com/citibike-tui/citibike-tui/engine/internal/translate/rewrite"
)

var (
	refusalsSQL   = db.PG("pushdown/server.sql#refusals")
	hasHelpersSQL = db.PG("pushdown/server.sql#has_helpers")
)

// Transport is what carries route 5.
type Transport string

// The transports.
const (
	None         Transport = ""
	Bridge       Transport = "bridge"
	PGClickHouse Transport = "pg_clickhouse"
)

// Link is route 5. Its methods work from any process.
type Link struct {
	Servers *db.Servers
	Copies  func(context.Context) ([]mirror.Table, error)
	// Changed, if set, tells at once of what Copies would show at the next look.
	Changed <-chan struct{}

	// Via is the transport that is asked for. None takes the best that the servers allow.
	Via Transport
	// Listen is the bridge's host and port, and Advertise is where Postgres finds it. Both may be empty.
	Listen, Advertise string
	// Adopted forbids creating anything.
	Adopted bool
	// Visiting says that this process will never run the route, so that its own settings and
	// privileges say nothing about a foreign server that exists.
	Visiting bool
}

// Rewritten is a query in the form that postgres_fdw ships.
type Rewritten struct {
	SQL   string
	Notes []string
}

// Transport reads the transport from the foreign server.
func (l *Link) Transport(ctx context.Context) (Transport, error) {
	transport, _, err := describeServer(ctx, l.Servers.PG)
	return transport, err
}

// Rewrite replaces the calls that postgres_fdw does not ship, where the helpers are installed.
func (l *Link) Rewrite(ctx context.Context, sql string) (Rewritten, error) {
	rewritten, notes := rewrite.Query(sql)
	if rewritten == sql {
		return Rewritten{SQL: sql}, nil
	}
	var installed bool
	if err := l.Servers.PG.QueryRow(ctx, hasHelpersSQL).Scan(&installed); err != nil || !installed {
		return Rewritten{SQL: sql, Notes: []string{"Dates and times are computed by Postgres: " + noHelpers + "."}}, err
	}
	return Rewritten{SQL: rewritten, Notes: notes}, nil
}

// ClickHouseSQL gives the text that ClickHouse receives from the bridge for a plan's Remote SQL.
func (l *Link) ClickHouseSQL(ctx context.Context, remote string) (string, error) {
	copies, err := l.Copies(ctx)
	if err != nil {
		return "", err
	}
	catalog, err := translate.ReadCatalog(ctx, l.Servers, copies)
	if err != nil {
		return "", err
	}
	statement, err := catalog.Translate(remote)
	if err != nil {
		return "", err
	}
	return statement.SQL, nil
}

// Refusals lists what the bridge has declined in this transaction.
func (l *Link) Refusals(ctx context.Context, tx pgx.Tx) ([]string, error) {
	rows, _ := tx.Query(ctx, refusalsSQL)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// Refused reads the construct from the error of a filter that cannot be translated.
func Refused(err error) (construct string, ok bool) { return bridge.Refused(err) }

// querier is a pool or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

var describeSQL = db.PG("pushdown/server.sql#describe")

// describeServer also returns the names of the server's options.
func describeServer(ctx context.Context, pg querier) (_ Transport, options []string, err error) {
	var wrapper string
	switch err := pg.QueryRow(ctx, describeSQL).Scan(&wrapper, &options); {
	case errors.Is(err, pgx.ErrNoRows):
		return None, nil, nil
	case err != nil:
		return None, nil, err
	case wrapper == extensions[PGClickHouse].wrapper:
		return PGClickHouse, options, nil
	}
	return Bridge, options, nil
}
