// Package result reads ClickHouse's native blocks, and prints their values as Postgres text.
//
// A column is kept as the bytes that arrived, in buffers that the next block reuses, so an answer
// of any length takes the memory of one block.
package result

import (
	"fmt"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/convert"
)

// Kinds that no table stores.
const (
	// Interval is a count of microseconds.
	Interval convert.Kind = "interval"
	// Average is a sum and a count, to be divided as Postgres would.
	Average convert.Kind = "average"
)

// Fewest, as a scale, leaves out the zeros at the end.
const Fewest = -1

// Column is one column of an answer.
type Column struct {
	Name string
	// Kind is needed only where ClickHouse's type does not say how to print a value.
	Kind convert.Kind
	// Scale is the decimals of a numeric, unless it comes as a pair with its own.
	Scale int
}

// Block is some rows of an answer.
type Block struct {
	columns []Column
	vectors []*vector
	rows    int
}

// NewBlock returns an empty block, for use as a query's result.
func NewBlock(columns []Column) *Block {
	return &Block{columns: columns, vectors: make([]*vector, max(len(columns), 1))}
}

// Rows counts the block's rows.
func (b *Block) Rows() int { return b.rows }

// Append appends one value as text that Postgres reads back exactly, whatever the session's settings.
func (b *Block) Append(dst []byte, row, column int) (out []byte, null bool) {
	return b.vectors[column].print(dst, row, &b.columns[column])
}

// DecodeResult replaces the rows with those of the next block.
func (b *Block) DecodeResult(r *proto.Reader, version int, header proto.Block) error {
	if header.Columns != len(b.vectors) {
		return fmt.Errorf("ClickHouse sent %d columns in place of %d", header.Columns, len(b.vectors))
	}
	b.rows = header.Rows
	for i := range b.vectors {
		if _, err := r.StrRaw(); err != nil { // the name
			return err
		}
		typeName, err := r.Str()
		if err != nil {
			return err
		}
		if proto.FeatureCustomSerialization.In(version) {
			if custom, err := r.Bool(); err != nil || custom {
				return fmt.Errorf("column %d is not in plain form: %w", i+1, err)
			}
		}
		if b.vectors[i] == nil || b.vectors[i].typeName != typeName {
			if b.vectors[i], err = newVector(typeName); err != nil {
				return err
			}
		}
		if err := b.vectors[i].read(r, header.Rows); err != nil {
			return err
		}
	}
	return nil
}
