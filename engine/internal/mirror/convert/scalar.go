package convert

import (
	"encoding/binary"
	"math"
)

var (
	be = binary.BigEndian
	le = binary.LittleEndian
)

// Postgres counts from 2000-01-01 and ClickHouse from 1970-01-01. Date32 and
// DateTime64 reach from 1900-01-01 to the end of 2299-12-31.
const (
	microsPerDay = 86400 * 1_000_000
	epochDays    = 10957
	firstDay     = -25567 - epochDays
	lastDay      = 120529 - epochDays
)

// An encoder appends the ClickHouse form of one binary Postgres value to dst.
type encoder func(dst, value []byte) (out []byte, fit fit)

// fit says what became of a value.
type fit uint8

const (
	exact fit = iota
	clamped
	unknown // there is no nearest value, so a zero was appended and NULL is better
)

func (t Type) encoder() encoder {
	switch t.Kind {
	case Bool:
		return func(dst, v []byte) ([]byte, fit) { return append(dst, v[0]), exact }
	case Int16:
		return func(dst, v []byte) ([]byte, fit) { return append(dst, v[1], v[0]), exact }
	case UUID:
		return encodeUUID
	case Date:
		return encodeDate
	case Timestamp, Timestamptz:
		return encodeTimestamp
	case Decimal:
		return decimalEncoder(t)
	case JSONB: // its text, after a version byte
		return func(dst, v []byte) ([]byte, fit) { return encodeString(dst, v[1:]) }
	case Geometry:
		return encodeGeometry
	}
	return encodeString
}

func encodeString(dst, v []byte) ([]byte, fit) {
	return append(binary.AppendUvarint(dst, uint64(len(v))), v...), exact
}

func encodeUUID(dst, v []byte) ([]byte, fit) {
	return le.AppendUint64(le.AppendUint64(dst, be.Uint64(v)), be.Uint64(v[8:])), exact
}

func encodeDate(dst, v []byte) ([]byte, fit) {
	day, fit := clamp(int64(int32(be.Uint32(v))), firstDay, lastDay)
	return le.AppendUint32(dst, uint32((day+epochDays)&math.MaxUint32)), fit
}

func encodeTimestamp(dst, v []byte) ([]byte, fit) {
	micros, fit := clamp(int64(be.Uint64(v)), firstDay*microsPerDay, (lastDay+1)*microsPerDay-1)
	return le.AppendUint64(dst, uint64(micros+epochDays*microsPerDay)), fit
}

func clamp(v, lo, hi int64) (int64, fit) {
	if v < lo || v > hi {
		return min(max(v, lo), hi), clamped
	}
	return v, exact
}

// encodeGeometry writes what PostGIS prints: the binary form, in upper-case hex.
func encodeGeometry(dst, v []byte) ([]byte, fit) {
	const digits = "0123456789ABCDEF"
	dst = binary.AppendUvarint(dst, uint64(2*len(v)))
	for _, b := range v {
		dst = append(dst, digits[b>>4], digits[b&15])
	}
	return dst, exact
}
