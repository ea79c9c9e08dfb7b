package result

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ClickHouse/ch-go/proto"
)

var le = binary.LittleEndian

type form uint8

const (
	signed form = iota
	unsigned
	float
	decimal
	day
	moment
	uuid
	str
	nullable
	array
	pair
)

// vector is one column of a block.
type vector struct {
	typeName     string
	form         form
	width, scale int
	// data has the values of fixed width, a Nullable's flags, an Array's ends, or the bytes of Strings.
	data  []byte
	ends  []int
	inner []*vector
}

var plain = map[string]vector{
	"Int8": {form: signed, width: 1}, "Int16": {form: signed, width: 2}, "Int32": {form: signed, width: 4}, "Int64": {form: signed, width: 8},
	"Int128": {form: signed, width: 16}, "Int256": {form: signed, width: 32},
	"UInt8": {form: unsigned, width: 1}, "UInt16": {form: unsigned, width: 2}, "UInt32": {form: unsigned, width: 4}, "UInt64": {form: unsigned, width: 8},
	"Bool": {form: unsigned, width: 1}, "Nothing": {form: unsigned, width: 1},
	"Float32": {form: float, width: 4}, "Float64": {form: float, width: 8},
	"Date32": {form: day, width: 4}, "DateTime64(6, 'UTC')": {form: moment, width: 8},
	"UUID": {form: uuid, width: 16}, "String": {form: str},
}

func newVector(typeName string) (*vector, error) {
	v, known := plain[typeName]
	v.typeName = typeName
	if known {
		return &v, nil
	}
	name, rest, _ := strings.Cut(strings.TrimSuffix(typeName, ")"), "(")
	inner := []string{rest}
	// The second of a pair is an integer or a flag, so its name has no comma.
	if comma := strings.LastIndex(rest, ", "); name == "Tuple" || name == "Decimal" {
		inner = []string{rest[:max(comma, 0)], rest[comma+2:]}
	}
	switch name {
	case "Nullable":
		v.form, v.width = nullable, 1
	case "Array":
		v.form, v.width = array, 8
	case "Tuple":
		v.form = pair
	case "Decimal":
		precision, _ := strconv.Atoi(inner[0])
		v.scale, _ = strconv.Atoi(inner[1])
		step, _ := slices.BinarySearch([]int{9, 18, 38}, precision)
		v.form, v.width = decimal, 4<<step
		return &v, nil
	default:
		return nil, fmt.Errorf("ClickHouse sent a value of type %s, which has no Postgres text here", typeName)
	}
	for _, typeName := range inner {
		part, err := newVector(typeName)
		if err != nil {
			return nil, err
		}
		v.inner = append(v.inner, part)
	}
	return &v, nil
}

func (v *vector) read(r *proto.Reader, rows int) error {
	if v.form == str {
		return v.readStrings(r, rows)
	}
	v.data = slices.Grow(v.data[:0], rows*v.width)[:rows*v.width]
	if err := r.ReadFull(v.data); err != nil {
		return err
	}
	if v.form == array && rows > 0 {
		rows = int(le.Uint64(v.at(rows - 1)))
	}
	for _, part := range v.inner {
		if err := part.read(r, rows); err != nil {
			return err
		}
	}
	return nil
}

func (v *vector) readStrings(r *proto.Reader, rows int) error {
	v.data, v.ends = v.data[:0], append(v.ends[:0], 0)
	for range rows {
		n, err := r.StrLen()
		if err != nil {
			return err
		}
		start := len(v.data)
		v.data = slices.Grow(v.data, n)[:start+n]
		if err := r.ReadFull(v.data[start:]); err != nil {
			return err
		}
		v.ends = append(v.ends, len(v.data))
	}
	return nil
}

func (v *vector) at(row int) []byte {
	if v.form == str {
		return v.data[v.ends[row]:v.ends[row+1]]
	}
	return v.data[row*v.width:][:v.width]
}

// present gives the vector that holds the row's value, or nil for NULL.
func (v *vector) present(row int) *vector {
	if v.form != nullable {
		return v
	}
	if v.data[row] != 0 {
		return nil
	}
	return v.inner[0]
}

// integer reads a value of at most 64 bits, or the lowest 64 of a wider one.
func (v *vector) integer(row int) int64 {
	var word [8]byte
	copy(word[:], v.at(row))
	n := int64(le.Uint64(word[:]))
	if unused := 64 - 8*v.width; v.form != unsigned && unused > 0 {
		return n << unused >> unused
	}
	return n
}
