package query

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

// Error is a fault of the query, and not of the servers.
type Error struct {
	Code, Message, Detail, Hint string
	// Position counts characters of the text as typed, from 1. It is 0 when there is none.
	Position int
}

func (e *Error) Error() string { return e.Message }

var errTimeout = errors.New("the query timed out")

// positioned marks an error that is about the text as it was typed.
type positioned struct{ *pgconn.PgError }

func (p positioned) Unwrap() error { return p.PgError }

// describe turns what the server said of a query into an [Error].
func (r *Runner) describe(ctx context.Context, req Request, err error) error {
	pg, answered := errors.AsType[*pgconn.PgError](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, huge := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("the query was cancelled: %w", ctx.Err())
	case errors.Is(err, errTimeout), answered && pg.Code == "57014" && pg.Routine == "ProcessInterrupts" && !strings.Contains(pg.Message, "user request"):
		return &Error{Code: "57014", Message: fmt.Sprintf("the query was stopped after %s", r.Timeout), Hint: "Narrow it, or raise query.timeout."}
	case huge:
		return &Error{Message: "a row is larger than 64 MiB", Hint: "Select a part of the value, such as left(x, 1000)."}
	case !answered || connecting || db.Classify(err) == db.Unreachable:
		return err
	}
	redact := r.Servers.Redact
	e := &Error{Code: pg.Code, Message: redact(pg.Message), Detail: redact(pg.Detail), Hint: redact(pg.Hint)}
	if _, ok := errors.AsType[positioned](err); ok {
		e.Position = int(pg.Position)
	}
	if hint := r.hint(pg, req.Remote); hint != "" {
		e.Hint = hint
	}
	return e
}

// hint knows the mistakes that this schema invites.
func (r *Runner) hint(pg *pgconn.PgError, remote bool) string {
	mentions := func(word string) bool { return strings.Contains(pg.Message, word) }
	switch {
	case pg.Code == "42703" && remote && mentions("geom"):
		return "ClickHouse has no PostGIS, so the foreign stations leaves geom out. Use the local path, or write ny_citibike.stations."
	case pg.Code == "42703" && mentions("_peerdb_"):
		return "The _peerdb_ columns are only in ClickHouse itself. Route 5 already hides old and deleted rows."
	case pg.Code == "42P01" && !remote && mentions("gbfs_"):
		return "The landing tables are only in ClickHouse, so the local path does not have them."
	case pg.Code == "42601" && mentions("multiple commands"):
		return "Run one statement at a time."
	case pg.Code == "42501" && r.Ours && r.User == "" && (mentions("for table") || mentions("for view") || mentions("for schema")):
		return "Queries run as " + readerRole + ". GRANT it USAGE on the schema and SELECT on the table to read this."
	case pg.Code == "42501":
		return "Queries run under a login that can only read."
	case strings.HasPrefix(pg.Code, "08") && remote:
		return "Postgres cannot reach ClickHouse. `citibike-tui doctor` says why, and the local path still works."
	}
	return ""
}
