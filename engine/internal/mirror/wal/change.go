package wal

import (
	"encoding/binary"
	"errors"

	"github.com/jackc/pglogrepl"
)

// The forms that a column's value takes in a change.
const (
	Null      = pglogrepl.TupleDataTypeNull
	Unchanged = pglogrepl.TupleDataTypeToast // stored out of line, and not sent again
	Text      = pglogrepl.TupleDataTypeText
	Binary    = pglogrepl.TupleDataTypeBinary
)

// Value is one column of a row. Data points into the message.
type Value struct {
	Form byte
	Data []byte
}

// Change is an insert, an update or a delete. pglogrepl's own parser allocates
// for every value; this one reuses its slices from one row to the next.
type Change struct {
	Relation uint32
	// Old is empty for an insert, and for an update that the key is enough for.
	// New is empty for a delete.
	Old, New []Value
	// OldIsWhole is false when Old holds the key and nothing else.
	OldIsWhole bool
}

var errShort = errors.New("a row in the replication stream is cut short")

// xlogHeader is the type byte, two positions and a clock that come before a pgoutput message.
const xlogHeader = 25

// ChangeIn returns the part of a replication message that is for [Change.Parse], or nil if it is no change.
func ChangeIn(message []byte) []byte {
	if len(message) > xlogHeader {
		switch pglogrepl.MessageType(message[xlogHeader]) {
		case pglogrepl.MessageTypeInsert, pglogrepl.MessageTypeUpdate, pglogrepl.MessageTypeDelete:
			return message[xlogHeader:]
		}
	}
	return nil
}

// Parse replaces the change with the one in message.
func (c *Change) Parse(message []byte) (err error) {
	if len(message) < 6 {
		return errShort
	}
	c.Relation = binary.BigEndian.Uint32(message[1:])
	c.Old, c.New, c.OldIsWhole = c.Old[:0], c.New[:0], message[5] == 'O'
	for rest := message[5:]; len(rest) > 0 && err == nil; {
		if rest[0] == 'N' {
			c.New, rest, err = parseRow(c.New, rest[1:])
		} else {
			c.Old, rest, err = parseRow(c.Old, rest[1:])
		}
	}
	return err
}

func parseRow(row []Value, b []byte) ([]Value, []byte, error) {
	if len(b) < 2 {
		return nil, nil, errShort
	}
	columns := binary.BigEndian.Uint16(b)
	for b = b[2:]; columns > 0; columns-- {
		if len(b) > 0 && (b[0] == Null || b[0] == Unchanged) {
			row, b = append(row, Value{Form: b[0]}), b[1:]
			continue
		}
		if len(b) < 5 {
			return nil, nil, errShort
		}
		end := 5 + int(binary.BigEndian.Uint32(b[1:]))
		if len(b) < end {
			return nil, nil, errShort
		}
		row, b = append(row, Value{Form: b[0], Data: b[5:end]}), b[end:]
	}
	return row, b, nil
}
