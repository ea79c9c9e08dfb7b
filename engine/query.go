package engine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/internal/query"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// Query is one statement, and how to run it.
type Query struct {
	SQL string
	// Local leaves the foreign tables out of search_path.
	Local bool
	// MaxRows cuts the answer off. Zero means query.max_rows, or no limit for [Engine.QueryTo].
	MaxRows int
}

// QueryError is a fault of the query itself.
type QueryError struct {
	// Code is the SQLSTATE, if there is one.
	Code, Message, Detail, Hint string
	// Position counts characters of the text as typed, from 1. It is 0 when there is none.
	Position int
}

func (e *QueryError) Error() string {
	return strings.TrimSpace(strings.Join([]string{strings.TrimRight(e.Message, ".") + ".", strings.TrimSpace(e.Detail + " " + e.Hint)}, " "))
}

// SearchPath is the search_path of the local path, or of the one through route 5.
func SearchPath(local bool) string {
	if local {
		return query.LocalPath
	}
	return query.RemotePath
}

// Presets lists the ready-made queries.
func Presets() []status.Preset { return query.Presets() }

// Query runs one read-only statement. While route 5 does not run it takes the local path, and the
// result's notes say so. Ending ctx cancels it on both servers.
func (e *Engine) Query(ctx context.Context, q Query) (status.Result, error) {
	q.MaxRows = cmp.Or(q.MaxRows, e.config.Query.MaxRows)
	return e.query(ctx, q, nil)
}

func (e *Engine) query(ctx context.Context, q Query, sink query.Sink) (status.Result, error) {
	ctx, done := e.whileOpen(ctx)
	defer done()
	req, note, err := e.request(ctx, q)
	if err != nil {
		return status.Result{}, e.queryError(err)
	}
	req.Sink = sink
	result, err := e.runner().Run(ctx, req)
	if note != "" {
		result.Notes = append(result.Notes, note)
	}
	if bad, ok := errors.AsType[*query.Error](err); ok && !req.Remote && !q.Local {
		bad.Hint = strings.TrimSpace(bad.Hint + " " + note)
	}
	return result, e.queryError(err)
}

// RowsCrossed measures how many rows a result's query takes from ClickHouse. Where the result does
// not tell, that costs a second execution.
func (e *Engine) RowsCrossed(ctx context.Context, result status.Result) (int64, error) {
	ctx, done := e.whileOpen(ctx)
	defer done()
	rows, err := e.runner().Crossed(ctx, result)
	return rows, e.queryError(err)
}

// Compare runs a query on both paths, whatever q.Local says, and tells whether they agree.
func (e *Engine) Compare(ctx context.Context, q Query) (status.BothPaths, error) {
	ctx, done := e.whileOpen(ctx)
	defer done()
	q.Local, q.MaxRows = false, cmp.Or(q.MaxRows, e.config.Query.MaxRows)
	req, note, err := e.request(ctx, q)
	if err != nil {
		return status.BothPaths{}, e.queryError(err)
	}
	if !req.Remote {
		return status.BothPaths{}, errors.New("there is nothing to compare. " + note)
	}
	both, err := e.runner().Compare(ctx, req, e.catchUp)
	return both, e.queryError(err)
}

// QueryTo runs a query and writes it as csv or json while the rows arrive, so that an answer of any
// length takes little memory. The result holds no rows, and has its rows crossed if they could be measured.
func (e *Engine) QueryTo(ctx context.Context, q Query, w io.Writer, format string) (status.Result, error) {
	out, err := query.NewWriter(w, format)
	if err != nil {
		return status.Result{}, invalidError{err}
	}
	result, err := e.query(ctx, q, out)
	if err != nil {
		return result, err
	}
	if rows, err := e.RowsCrossed(ctx, result); err == nil {
		result.RowsCrossed = &rows
	} else {
		result.Notes = append(result.Notes, "The rows crossed could not be measured: "+err.Error())
	}
	return result, out.End(result, nil)
}

// WriteResult writes a result as csv or json. In CSV, a text that a spreadsheet would take for a
// formula gets an apostrophe in front.
func WriteResult(w io.Writer, result status.Result, format string) error {
	return writeResult(w, result, nil, format)
}

// WriteBothPaths is [WriteResult] for the remote answer, with the comparison added in JSON.
func WriteBothPaths(w io.Writer, both status.BothPaths, format string) error {
	return writeResult(w, both.Remote, &both, format)
}

func writeResult(w io.Writer, result status.Result, both *status.BothPaths, format string) error {
	out, err := query.NewWriter(w, format)
	if err != nil {
		return invalidError{err}
	}
	return query.Write(out, result, both)
}

// Relations lists the tables and views that a query could name, with their columns.
func (e *Engine) Relations(ctx context.Context) ([]status.Relation, error) {
	relations, err := e.runner().Relations(ctx)
	return relations, e.db.Explain(err)
}

// History returns this store's past queries, oldest first.
func (e *Engine) History() ([]string, error) { return e.history().Read() }

// Remember adds a query to the history. Under ReadOnly it does nothing.
func (e *Engine) Remember(sql string) error {
	if e.config.ReadOnly {
		return nil
	}
	return e.history().Add(sql)
}

func (e *Engine) history() query.History {
	return query.History(filepath.Join(e.config.DataDir, "history.jsonl"))
}

func (e *Engine) queryError(err error) error {
	if bad, ok := errors.AsType[*query.Error](err); ok {
		return (*QueryError)(bad)
	}
	return e.db.Explain(err)
}
