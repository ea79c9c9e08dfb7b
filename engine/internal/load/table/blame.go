package table

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/records"
)

var (
	indexLinesSQL = db.PG("load/table.sql#index_lines")
	tryValueSQL   = db.PG("load/table.sql#try_value")
	constraintSQL = db.PG("load/shape.sql#constraint")
)

const (
	notNullViolation = "23502"
	uniqueViolation  = "23505"
	limitExceeded    = "54000"
)

func sqlState(err error) string {
	if pg, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pg.Code
	}
	return ""
}

// isRowFault covers bad values, broken constraints, oversized rows and what a trigger raises.
func isRowFault(err error) bool {
	code := sqlState(err)
	return strings.HasPrefix(code, "22") || strings.HasPrefix(code, "23") || code == limitExceeded || code == "P0001"
}

// blaming runs a step over all lines. Postgres does not say which row it refused, so then the lines
// are halved until one is left. Halves that pass are kept, which bounds the work and lets a key meet
// its earlier twin. The caller rolls it all back.
func (f *file) blaming(ctx context.Context, step func(tx pgx.Tx, from, to int64) error) error {
	try := func(from, to int64) error {
		return pgx.BeginFunc(ctx, f.Tx, func(tx pgx.Tx) error { return step(tx, from, to) })
	}
	from, to := int64(1), f.lastLine
	refusal := try(from, to)
	if !isRowFault(refusal) {
		return refusal
	}
	if _, err := f.Tx.Exec(ctx, indexLinesSQL); err != nil {
		return errors.Join(refusal, err)
	}
	for from <= to {
		middle := (from + to) / 2
		switch err := try(from, middle); {
		case err == nil:
			from = middle + 1
		case !isRowFault(err):
			return errors.Join(refusal, err)
		case from == middle:
			return records.At(from, f.culprit(ctx, from, err), f.advise(err))
		default:
			to = middle
		}
	}
	return db.WithDetail(refusal)
}

// culprit names the column behind a row's refusal, where there is one.
func (f *file) culprit(ctx context.Context, line int64, refusal error) (name string) {
	pg, _ := errors.AsType[*pgconn.PgError](refusal)
	if pg.ColumnName != "" {
		return pg.ColumnName
	}
	if pg.ConstraintName != "" && pg.TableName != "" {
		_ = f.Tx.QueryRow(ctx, constraintSQL, pg.SchemaName, pg.TableName, pg.ConstraintName).Scan(&name) // the line is named anyway
		return name
	}
	for _, c := range f.columns {
		err := pgx.BeginFunc(ctx, f.Tx, func(tx pgx.Tx) error {
			_, err := tx.Exec(ctx, db.RenderPG(tryValueSQL, struct {
				Staged, Type string
				Line         int64
			}{c.Staged, c.stored.Declared, line}))
			return err
		})
		if sqlState(err) == pg.Code {
			return c.label()
		}
	}
	return ""
}

func (f *file) advise(refusal error) error {
	remedy := "Correct the row, or change the table to take it"
	if sqlState(refusal) == uniqueViolation && f.target.Mode != Upsert {
		remedy = "Remove one of the two, or let the later win with --mode upsert"
	}
	return fmt.Errorf("%w. %s", db.WithDetail(refusal), remedy)
}

// explainWidth is for the one refusal that staging can meet.
func explainWidth(err error) error {
	if sqlState(err) == limitExceeded {
		return fmt.Errorf("%w. A row's short values must fit one Postgres page of 8 kB together: split the file's columns, or nest some", err)
	}
	return err
}
