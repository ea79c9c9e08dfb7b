package convert

import "github.com/ClickHouse/ch-go/proto"

// The columns that say which version of a row is the live one.
const (
	VersionColumn = "_peerdb_version"
	DeletedColumn = "_peerdb_is_deleted"
)

// Field is a column's name and type.
type Field struct {
	Name string
	Type Type
	// Repetitive is true for text that ClickHouse stores as LowCardinality.
	Repetitive bool
}

// Block is a batch of rows on their way to ClickHouse.
type Block struct {
	Columns  []*Column
	versions proto.ColUInt64
	deleted  proto.ColUInt8
}

// NewBlock returns an empty block with at least one column.
func NewBlock(fields []Field) *Block {
	b := &Block{Columns: make([]*Column, len(fields))}
	for i, f := range fields {
		b.Columns[i] = newColumn(f)
	}
	return b
}

// AppendRow adds a row of a query's result, read in the formats that [Formats] gives.
func (b *Block) AppendRow(values [][]byte) {
	for i, c := range b.Columns {
		c.AppendResult(values[i])
	}
}

// Formats gives the result format to ask Postgres for, column by column. Text has the
// same bytes in both, and costs Postgres less in its own.
func Formats(fields []Field) []int16 {
	formats := make([]int16, len(fields))
	for i, f := range fields {
		if k := f.Type.Kind; k != Other && (f.Type.Array || k != Text && k != Enum) {
			formats[i] = binaryFormat
		}
	}
	return formats
}

// Stamp gives the latest row its version. Either every row of a block is
// stamped or none is, and a row without a stamp gets version 0.
func (b *Block) Stamp(version uint64, deleted bool) {
	b.versions = append(b.versions, version)
	b.deleted = append(b.deleted, 0)
	if deleted {
		b.deleted[len(b.deleted)-1] = 1
	}
}

// Rows counts the rows.
func (b *Block) Rows() int { return b.Columns[0].rows }

// Clamped counts the values that ClickHouse cannot hold exactly.
func (b *Block) Clamped() (n int64) {
	for _, c := range b.Columns {
		n += c.clamped
	}
	return n
}

// Reset empties the block and keeps its memory.
func (b *Block) Reset() {
	for _, c := range b.Columns {
		c.reset()
	}
	b.versions, b.deleted = b.versions[:0], b.deleted[:0]
}

// Input presents the rows to the ClickHouse client, until the block next changes.
func (b *Block) Input() proto.Input {
	var input proto.Input
	for _, c := range b.Columns {
		input = append(input, c.input()...)
	}
	if len(b.versions) > 0 {
		input = append(input,
			proto.InputColumn{Name: VersionColumn, Data: b.versions},
			proto.InputColumn{Name: DeletedColumn, Data: b.deleted})
	}
	return input
}
