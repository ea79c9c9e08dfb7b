package query

import (
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/citibike-tui/citibike-tui/engine/status"
)

// maxHeldBytes bounds a result that is held in memory, however few its rows.
const maxHeldBytes = 64 << 20

// cellBytes is what a held value costs beside its text.
const cellBytes = 24

var numericTypes = []string{"int2", "int4", "int8", "float4", "float8", "numeric"}

func columns(types *pgtype.Map, fields []pgconn.FieldDescription) []status.Column {
	described := make([]status.Column, len(fields))
	for i, field := range fields {
		described[i].Name = field.Name
		if known, ok := types.TypeForOID(field.DataTypeOID); ok {
			described[i].Type, described[i].Numeric = known.Name, slices.Contains(numericTypes, known.Name)
		}
	}
	return described
}

// collector passes rows to the sink or holds them, up to the limits.
type collector struct {
	Request
	result *status.Result
	held   int
	begun  bool
}

func (c *collector) begin() error {
	if c.Sink == nil || c.begun {
		return nil
	}
	c.begun = true
	return c.Sink.Begin(c.result.Columns)
}

func (c *collector) add(raw [][]byte) error {
	if c.held > maxHeldBytes || (c.MaxRows > 0 && c.result.RowCount == int64(c.MaxRows)) {
		c.result.Truncated = true
		return nil
	}
	c.result.RowCount++
	row, size := copyRow(raw)
	if c.Sink == nil {
		c.result.Rows, c.held = append(c.result.Rows, row), c.held+size
		return nil
	}
	if err := c.begin(); err != nil {
		return err
	}
	return c.Sink.Row(row)
}

func copyRow(raw [][]byte) (row []*string, size int) {
	row, texts := make([]*string, len(raw)), make([]string, len(raw))
	for i, value := range raw {
		if value != nil {
			texts[i] = string(value)
			row[i] = &texts[i]
		}
		size += len(value) + cellBytes
	}
	return row, size
}
