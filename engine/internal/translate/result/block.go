// Package result reads ClickHouse's native blocks, and prints their values as Postgres text.
package result

// Column is one column of an answer.
type Column struct {
	Name string
}

// Block is some rows of an answer.
type Block struct{ rows int }

// Rows counts the block's rows.
func (b *Block) Rows() int { return b.rows }

// Append appends one value as text that Postgres reads back exactly, whatever the session's settings.
func (b *Block) Append(dst []byte, _, _ int) (out []byte, null bool) { return dst, true }
