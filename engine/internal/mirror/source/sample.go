package source

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/convert"
)

var (
	sampleSQL      = db.PG("mirror/copy.sql#sample")
	sampleShareSQL = db.PG("mirror/copy.sql#sample_share")
	valueSQL       = db.PG("mirror/copy.sql#value")
)

// A sample says nothing below the smallest size, and stops at the amplest or at so many pages.
const (
	smallestSample = 1000
	amplestSample  = 30000
	samplePages    = 1000
)

// Sample is what some of a table's rows say of its text columns.
type Sample struct {
	// Rows is the amplest size whenever a further sample would say no more.
	Rows int64
	// Repetitive names the columns outside the key in which a value occurs ten times or more, on average.
	Repetitive []string `json:",omitempty"`
}

// Outgrown reports whether so many further rows call for a new sample.
func (s Sample) Outgrown(rows int64) bool {
	return s.Rows < amplestSample && s.Rows+rows >= max(smallestSample, 3*s.Rows)
}

// Sample reads some of the table's rows.
func (t *Table) Sample(ctx context.Context, pg *pgxpool.Pool) (Sample, error) {
	var columns []string
	for _, f := range t.Fields() {
		if f.Type.IsString() && !f.Type.Array && !slices.Contains(t.Key, f.Name) {
			columns = append(columns, f.Name)
		}
	}
	if len(columns) == 0 {
		return Sample{Rows: amplestSample}, nil
	}
	percent, err := t.samplePercent(ctx, pg)
	if err != nil {
		return Sample{}, fmt.Errorf("sample %s: %w", t, err)
	}
	rows, distinct, err := t.countDistinct(ctx, pg, columns, percent)
	if err != nil {
		return Sample{}, fmt.Errorf("sample %s: %w", t, err)
	}
	sample := Sample{Rows: rows}
	if percent < 100 && rows >= smallestSample {
		sample.Rows = amplestSample
	}
	for i, column := range columns {
		if rows >= smallestSample && distinct[i]*10 <= rows {
			sample.Repetitive = append(sample.Repetitive, column)
		}
	}
	return sample, nil
}

func (t *Table) samplePercent(ctx context.Context, pg *pgxpool.Pool) (percent float32, err error) {
	oids := make([]uint32, len(t.Leaves))
	for i, l := range t.Leaves {
		oids[i] = l.OID
	}
	err = pg.QueryRow(ctx, sampleShareSQL, oids, samplePages).Scan(&percent)
	return percent, err
}

func (t *Table) countDistinct(ctx context.Context, pg *pgxpool.Pool, columns []string, percent float32) (rows int64, distinct []int64, err error) {
	sql := db.RenderPG(sampleSQL, struct {
		Schema, Name string
		Columns      []string
	}{t.Schema, t.Name, columns})
	err = pgx.BeginFunc(ctx, pg, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, impatientSQL); err != nil {
			return err
		}
		return tx.QueryRow(ctx, sql, pgx.QueryExecModeDescribeExec, percent, amplestSample).Scan(&rows, &distinct)
	})
	return rows, distinct, err
}

// MissingValue returns the value that rows older than the column read, in the
// format that [convert.Formats] gives. It is nil for NULL.
func (t *Table) MissingValue(ctx context.Context, conn *pgx.Conn, c Column) ([]byte, error) {
	if c.Missing == nil {
		return nil, nil
	}
	// The text must come from the session that parses it, since DateStyle can swap day and month.
	now, err := t.Reread(ctx, conn)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(now.Columns, func(other Column) bool { return other.Number == c.Number && other.Missing != nil })
	if i < 0 {
		return nil, fmt.Errorf("column %s of %s changed as it was being added", c.Name, t)
	}
	formats := convert.Formats([]convert.Field{c.Field()})
	result := conn.PgConn().ExecParams(ctx, valueSQL, [][]byte{[]byte(*now.Columns[i].Missing)}, []uint32{c.PG.OID}, nil, formats).Read()
	if result.Err != nil {
		return nil, fmt.Errorf("read the default of column %s: %w", c.Name, result.Err)
	}
	return append([]byte{}, result.Rows[0][0]...), nil
}
