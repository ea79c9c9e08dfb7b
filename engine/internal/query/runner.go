// Package query runs the SQL that a person types, on either path, and says how the answer came about.
//
// The path is only a search_path: with the foreign schema first, the same names mean ClickHouse's
// tables, and Postgres's planner decides what to send there.
//
// A query is one statement in a read-only transaction that is rolled back. That alone would not stop
// an administrator from dropping a slot or reading a file, and a SET ROLE can be undone from inside a
// query, so queries have a login of their own. Where there is none, they are screened instead.
package query

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/pushdown"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	grantSQL     = db.PG("query/session.sql#grant")
	relationsSQL = db.PG("query/session.sql#relations")
)

// The two values of search_path.
const (
	LocalPath  = db.Schema
	RemotePath = db.ForeignSchema + ", " + db.Schema
)

// MaxSQLBytes is the longest statement that is taken.
const MaxSQLBytes = 1 << 20

// Runner runs queries on one deployment. It is safe for concurrent use.
type Runner struct {
	Servers *db.Servers
	Link    *pushdown.Link
	Log     *slog.Logger
	// Timeout bounds each execution.
	Timeout time.Duration
	// User and Password, when set, are a login that the user made for queries.
	User, Password string
	// Ours says that the control schema exists, which holds the reader's password.
	Ours bool
	// Private says that the server is the embedded one, all of whose tables the reader may see.
	Private bool

	mu            sync.Mutex
	reader, admin *pgxpool.Pool
	turnedAway    time.Time // when the reader last could not log in
}

// Request is one query.
type Request struct {
	SQL    string
	Remote bool
	// MaxRows cuts the answer off. Zero means no limit.
	MaxRows int
	// Sink takes the rows as they arrive. Without one, the result holds them.
	Sink Sink
}

// Sink takes a result as it arrives. Begin comes once, and not before the query has a row or has ended.
type Sink interface {
	Begin(columns []status.Column) error
	Row(values []*string) error
}

// Run runs a query. One that the bridge refuses, before any row has gone to the sink, is run again
// on the local path, with a note.
func (r *Runner) Run(ctx context.Context, req Request) (status.Result, error) {
	result, err := r.runGranting(ctx, req)
	construct, refused := pushdown.Refused(err)
	if !refused || !req.Remote || (req.Sink != nil && result.RowCount > 0) {
		return result, r.describe(ctx, req, err)
	}
	req.Remote = false
	result, localErr := r.runGranting(ctx, req)
	if db.Classify(localErr) == db.Missing || isRefusal(localErr) {
		return result, r.describe(ctx, req, err) // there is no local twin to fall back on
	}
	result.Cause = "ClickHouse cannot give " + construct + " the same meaning, and Postgres always sends a filter on one table"
	result.Fix = "Write that filter another way, or apply it to aggregated rows."
	result.Notes = append(result.Notes, "Ran again on the local path, because the bridge cannot translate "+construct+".")
	return result, r.describe(ctx, req, localErr)
}

// runGranting gives the reader the tables that have appeared since it was last given any.
func (r *Runner) runGranting(ctx context.Context, req Request) (status.Result, error) {
	result, err := r.run(ctx, req)
	// A schema that the reader may not use is passed over in search_path, so its tables seem missing.
	if class := db.Classify(err); class != db.Denied && class != db.Missing {
		return result, err
	}
	if !r.Ours || r.Servers.ReadOnly || r.User != "" || result.RowCount > 0 {
		return result, err
	}
	if _, grantErr := r.Servers.PG.Exec(ctx, grantSQL, r.Private); grantErr != nil {
		return result, err
	}
	return r.run(ctx, req)
}

func (r *Runner) run(ctx context.Context, req Request) (status.Result, error) {
	s, err := r.open(ctx)
	if err != nil {
		return status.Result{}, err
	}
	defer s.close()
	return s.run(ctx, req)
}

// Crossed executes a result's statement again, under ANALYZE, to count the rows that cross.
func (r *Runner) Crossed(ctx context.Context, result status.Result) (int64, error) {
	if result.RowsCrossed != nil {
		return *result.RowsCrossed, nil
	}
	req := Request{SQL: result.Ran, Remote: result.SearchPath != LocalPath}
	s, err := r.open(ctx)
	if err != nil {
		return 0, r.describe(ctx, req, err)
	}
	defer s.close()
	rows, err := s.crossed(ctx, result)
	return rows, r.describe(ctx, req, err)
}

// Relations lists the tables and views that a query could name, the pipeline's first.
func (r *Runner) Relations(ctx context.Context) ([]status.Relation, error) {
	rows, _ := r.Servers.PG.Query(ctx, relationsSQL)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[status.Relation])
}

// Close waits for the queries that are running.
func (r *Runner) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, pool := range []*pgxpool.Pool{r.reader, r.admin} {
		if pool != nil {
			pool.Close()
		}
	}
}

func isRefusal(err error) bool {
	_, refused := pushdown.Refused(err)
	return refused
}
