package staging

import (
	"context"
	"encoding/binary"
	"io"
	"math"
	"strings"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

const (
	signature = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	flushSize = 60 << 10
	// postgresEpoch is 2000-01-01 in Unix microseconds.
	postgresEpoch = 946_684_800_000_000
)

var copySQL = db.PG("load/staging.sql#copy")

// Copy writes rows to the table pg_temp.stage in COPY's binary format, which spares the server all
// parsing. The transaction is busy until End.
type Copy struct {
	// Replaced counts the NUL characters that were written as U+FFFD.
	Replaced int64

	file   *File
	buffer []byte
	rows   int64
	pipe   *io.PipeWriter
	done   chan error
}

// Copy starts a COPY.
func (f *File) Copy(ctx context.Context) *Copy {
	r, w := io.Pipe()
	c := &Copy{file: f, buffer: []byte(signature), pipe: w, done: make(chan error, 1)}
	go func() {
		_, err := f.Tx.Conn().PgConn().CopyFrom(ctx, r, copySQL)
		r.CloseWithError(err)
		c.done <- err
	}()
	return c
}

// Row begins a row, and fails once the server has. Exactly that many values must follow.
func (c *Copy) Row(values int) error {
	if len(c.buffer) >= flushSize {
		if err := c.flush(); err != nil {
			return err
		}
	}
	c.rows++
	c.buffer = binary.BigEndian.AppendUint16(c.buffer, uint16(values))
	return nil
}

func (c *Copy) flush() error {
	_, err := c.pipe.Write(c.buffer)
	c.file.Rows.Add(c.rows)
	c.buffer, c.rows = c.buffer[:0], 0
	return err
}

// End completes the COPY, or abandons it and returns cause if that is not nil.
func (c *Copy) End(cause error) error {
	if cause == nil {
		c.buffer = append(c.buffer, 0xff, 0xff)
		cause = c.flush()
	}
	c.pipe.CloseWithError(cause)
	if err := <-c.done; cause == nil {
		return err
	}
	return cause
}

// Null writes NULL.
func (c *Copy) Null() { c.length(-1) }

// Text writes valid UTF-8, and NULL for the empty text.
func (c *Copy) Text(text string) {
	if text == "" {
		c.Null()
		return
	}
	if strings.IndexByte(text, 0) >= 0 {
		c.Replaced += int64(strings.Count(text, "\x00"))
		text = db.Storable(text)
	}
	c.length(len(text))
	c.buffer = append(c.buffer, text...)
}

// Int2 writes a smallint.
func (c *Copy) Int2(n int16) {
	c.length(2)
	c.buffer = binary.BigEndian.AppendUint16(c.buffer, uint16(n))
}

// Int4 writes an integer.
func (c *Copy) Int4(n int32) {
	c.length(4)
	c.buffer = binary.BigEndian.AppendUint32(c.buffer, uint32(n))
}

// Int8 writes a bigint.
func (c *Copy) Int8(n int64) {
	c.length(8)
	c.buffer = binary.BigEndian.AppendUint64(c.buffer, uint64(n))
}

// Float8 writes a double precision.
func (c *Copy) Float8(x float64) { c.Int8(int64(math.Float64bits(x))) }

// Time writes a timestamptz.
func (c *Copy) Time(t time.Time) { c.Int8(t.UnixMicro() - postgresEpoch) }

func (c *Copy) length(n int) { c.buffer = binary.BigEndian.AppendUint32(c.buffer, uint32(n)) }
