package bridge

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"net"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/citibike-tui/citibike-tui/engine/internal/translate/result"
)

// wire is one connection's two directions. A failed write shows at the next flush.
type wire struct {
	in  *pgproto3.Backend
	out *bufio.Writer
	err error
}

func newWire(conn net.Conn) *wire {
	w := &wire{in: pgproto3.NewBackend(conn, nil), out: bufio.NewWriter(conn)}
	w.in.SetMaxBodyLen(maxLoginMessage)
	return w
}

func (w *wire) send(messages ...pgproto3.BackendMessage) {
	for _, message := range messages {
		encoded, err := message.Encode(w.out.AvailableBuffer())
		w.err = errors.Join(w.err, err)
		w.write(encoded)
	}
}

func (w *wire) write(encoded []byte) { _, _ = w.out.Write(encoded) }

func (w *wire) flush() error { return errors.Join(w.err, w.out.Flush()) }

// describe announces an answer's columns. postgres_fdw reads only their number.
func (w *wire) describe(columns int) {
	fields := make([]pgproto3.FieldDescription, columns)
	for i := range fields {
		fields[i] = pgproto3.FieldDescription{Name: []byte("?column?"), DataTypeOID: pgtype.TextOID, DataTypeSize: -1, TypeModifier: -1}
	}
	w.send(&pgproto3.RowDescription{Fields: fields})
}

// request is one statement. postgres_fdw uses the extended protocol only as libpq's
// PQsendQueryParams does: Parse, Bind, Describe, Execute and Sync, in one go.
type request struct {
	sql      string
	params   [][]byte
	extended bool
}

// read passes on requests until the client leaves. It runs beside the session, so that a client
// that leaves in the middle of a fetch is noticed.
func (w *wire) read(ctx context.Context, requests chan<- request) error {
	var next request
	for {
		message, err := w.in.Receive()
		if err != nil {
			return err
		}
		switch message := message.(type) {
		case *pgproto3.Query:
			next = request{sql: message.String}
		case *pgproto3.Parse:
			next = request{sql: message.Query, extended: true}
			continue
		case *pgproto3.Bind:
			for _, param := range message.Parameters {
				next.params = append(next.params, bytes.Clone(param))
			}
			continue
		case *pgproto3.Describe, *pgproto3.Execute:
			continue
		case *pgproto3.Sync:
		case *pgproto3.Terminate:
			return nil
		default:
			return fmt.Errorf("postgres_fdw sends no %T", message)
		}
		select {
		case requests <- next:
			next = request{}
		case <-ctx.Done():
			return nil
		}
	}
}

// appendRow encodes a DataRow in place, since pgproto3's needs each value in a slice of its own.
func appendRow(dst []byte, block *result.Block, row, columns int) []byte {
	start := len(dst)
	dst = binary.BigEndian.AppendUint16(append(dst, 'D', 0, 0, 0, 0), uint16(columns))
	for column := range columns {
		value := len(dst) + 4
		var null bool
		dst, null = block.Append(append(dst, 0, 0, 0, 0), row, column)
		length := uint32(len(dst) - value)
		if null {
			length = math.MaxUint32
		}
		binary.BigEndian.PutUint32(dst[value-4:], length)
	}
	binary.BigEndian.PutUint32(dst[start+1:], uint32(len(dst)-start-1))
	return dst
}

// leadingRows measures up to limit DataRows at the start of encoded.
func leadingRows(encoded []byte, limit int) (size, rows int) {
	for ; size < len(encoded) && rows < limit; rows++ {
		size += 1 + int(binary.BigEndian.Uint32(encoded[size+1:]))
	}
	return size, rows
}
