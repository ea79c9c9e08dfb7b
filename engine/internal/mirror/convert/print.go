package convert

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	binaryFormat = 1
	printAtOnce  = 1000 // a select list holds at most 1664 entries
)

// NeedsPrinting reports whether [Block.Print] has work to do.
func (b *Block) NeedsPrinting() bool {
	return slices.ContainsFunc(b.Columns, func(c *Column) bool { return len(c.unprinted) > 0 })
}

// Print has Postgres turn the block's binary values of kind Other into text.
// The stream is binary for all columns or for none, and only the server knows
// how to print a type that this package has never heard of.
func (b *Block) Print(ctx context.Context, conn *pgconn.PgConn) error {
	for _, c := range b.Columns {
		if len(c.unprinted) == 0 {
			continue
		}
		if err := c.print(ctx, conn); err != nil {
			return fmt.Errorf("print the values of column %s: %w", c.name, err)
		}
	}
	return nil
}

func (c *Column) print(ctx context.Context, conn *pgconn.PgConn) error {
	printed, done := make([]byte, 0, 2*len(c.data)), 0
	for starts := range slices.Chunk(c.unprinted, printAtOnce) {
		values, ends, params := make([][]byte, len(starts)), make([]int, len(starts)), make([]string, len(starts))
		for i, start := range starts {
			size, n := binary.Uvarint(c.data[start:])
			ends[i] = start + n + int(size)
			values[i], params[i] = c.data[start+n:ends[i]], "$"+strconv.Itoa(i+1)
		}
		oids := slices.Repeat([]uint32{c.typ.OID}, len(starts))
		result := conn.ExecParams(ctx, "SELECT "+strings.Join(params, ","), values, oids, []int16{binaryFormat}, nil).Read()
		if result.Err != nil {
			return result.Err
		}
		for i, text := range result.Rows[0] {
			printed, _ = encodeString(append(printed, c.data[done:starts[i]]...), text)
			done = ends[i]
		}
	}
	c.data, c.unprinted = append(printed, c.data[done:]...), c.unprinted[:0]
	return nil
}
