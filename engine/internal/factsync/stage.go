package factsync

import (
	"context"
	"reflect"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

// stage streams a ClickHouse query into the temporary table that has the same column names.
func stage(ctx context.Context, s *db.Servers, tx pgx.Tx, table, query string, args ...any) error {
	rows, err := s.CH.Query(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns := rows.ColumnTypes()
	cells, targets, values := make([]reflect.Value, len(columns)), make([]any, len(columns)), make([]any, len(columns))
	for i, column := range columns {
		cell := reflect.New(column.ScanType())
		cells[i], targets[i] = cell.Elem(), cell.Interface()
	}
	var readErr error
	_, err = tx.CopyFrom(ctx, pgx.Identifier{"pg_temp", table}, rows.Columns(), pgx.CopyFromFunc(func() ([]any, error) {
		if !rows.Next() {
			readErr = rows.Err()
			return nil, readErr
		}
		for _, cell := range cells {
			cell.SetZero() // the driver leaves some targets alone when it meets NULL
		}
		if readErr = rows.Scan(targets...); readErr != nil {
			return nil, readErr
		}
		for i, cell := range cells {
			values[i] = cell.Interface()
		}
		return values, nil
	}))
	if readErr != nil {
		return readErr // Postgres only echoes it, as text
	}
	return err
}
