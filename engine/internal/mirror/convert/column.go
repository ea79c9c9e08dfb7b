package convert

import "github.com/ClickHouse/ch-go/proto"

// Column collects the values of one column in ClickHouse's native layout.
type Column struct {
	name   string
	typ    Type
	encode encoder
	zero   []byte
	// swapped is the width of a value that differs only in byte order, and so needs no encoder.
	swapped int
	// dictionary is nil unless the text is repetitive. With one, data holds its numbers.
	dictionary *dictionary

	offsets []byte // of arrays: where each ends
	flags   []byte // of arrays: which are NULL
	nulls   []byte // one for each value or array element
	data    []byte

	rows    int
	clamped int64
	// unprinted lists where in data a binary value of kind Other stands in for its text.
	unprinted []int
}

func newColumn(f Field) *Column {
	t := f.Type
	c := &Column{name: f.Name, typ: t, zero: make([]byte, max(t.width(), 1)), encode: t.encoder()}
	switch t.Kind {
	case Int32, Float32, Int64, Float64, Time:
		c.swapped = t.width()
	case Text, Enum:
		if f.Repetitive {
			c.dictionary = newDictionary()
			c.zero, c.encode = make([]byte, 4), c.dictionary.encode
		}
	}
	return c
}

// Append adds a value in Postgres's binary form.
func (c *Column) Append(value []byte) {
	c.rows++
	if c.typ.Array {
		c.appendArray(value)
		return
	}
	if c.typ.OID != 0 {
		c.unprinted = append(c.unprinted, len(c.data))
	}
	c.appendScalar(value)
}

// AppendText adds a value of kind Other that Postgres has printed already.
func (c *Column) AppendText(value []byte) {
	c.rows++
	c.appendScalar(value)
}

// AppendResult adds a value of a query's result, read in the format that [Formats] gives.
func (c *Column) AppendResult(value []byte) {
	switch {
	case value == nil:
		c.AppendNull()
	case c.typ.OID != 0:
		c.AppendText(value)
	default:
		c.Append(value)
	}
}

// AppendNull adds NULL, or the zero value if the column cannot hold NULL.
func (c *Column) AppendNull() {
	c.rows++
	if c.typ.Array {
		c.endArray(1)
		return
	}
	c.appendNullScalar()
}

func (c *Column) appendScalar(value []byte) {
	c.nulls = append(c.nulls, 0)
	switch c.swapped { // the commonest values are worth sparing a call
	case 8:
		c.data = le.AppendUint64(c.data, be.Uint64(value))
	case 4:
		c.data = le.AppendUint32(c.data, be.Uint32(value))
	default:
		var fit fit
		if c.data, fit = c.encode(c.data, value); fit == exact {
			return
		}
		if c.clamped++; fit == unknown {
			c.nulls[len(c.nulls)-1] = 1
		}
	}
}

func (c *Column) appendNullScalar() {
	c.data = append(c.data, c.zero...)
	c.nulls = append(c.nulls, 1)
}

// appendArray reads a count of dimensions, two words that do not matter here,
// the length and lower bound of each dimension, and the elements. Further
// dimensions and a lower bound other than 1 are lost, which counts as clamping.
func (c *Column) appendArray(value []byte) {
	dimensions := int(be.Uint32(value))
	if dimensions > 1 || dimensions == 1 && be.Uint32(value[16:]) != 1 {
		c.clamped++
	}
	for rest := value[12+8*dimensions:]; len(rest) > 0; {
		size := int32(be.Uint32(rest))
		if rest = rest[4:]; size < 0 {
			c.appendNullScalar()
			continue
		}
		c.appendScalar(rest[:size])
		rest = rest[size:]
	}
	c.endArray(0)
}

func (c *Column) endArray(null byte) {
	c.offsets = le.AppendUint64(c.offsets, uint64(len(c.nulls)))
	c.flags = append(c.flags, null)
}

func (c *Column) reset() {
	c.offsets, c.flags, c.nulls, c.data = c.offsets[:0], c.flags[:0], c.nulls[:0], c.data[:0]
	c.rows, c.clamped, c.unprinted = 0, 0, c.unprinted[:0]
	if c.dictionary != nil {
		c.dictionary.reset()
	}
}

func (c *Column) input() proto.Input {
	if c.dictionary != nil {
		return proto.Input{{Name: c.name, Data: c.dictionary.column(c.typ, c.data)}}
	}
	parts := [][]byte{c.data}
	if c.typ.Array || c.typ.Nullable {
		parts = [][]byte{c.offsets, c.nulls, c.data}
	}
	input := proto.Input{{Name: c.name, Data: native{c.typ.ClickHouse(), c.rows, parts}}}
	if c.typ.HasNullFlag() {
		input = append(input, proto.InputColumn{Name: NullFlag(c.name), Data: native{"Bool", c.rows, [][]byte{c.flags}}})
	}
	return input
}

// native is a column that is encoded already, so the client sends it without a copy.
type native struct {
	typ   string
	rows  int
	parts [][]byte
}

func (n native) Type() proto.ColumnType { return proto.ColumnType(n.typ) }
func (n native) Rows() int              { return n.rows }

func (n native) EncodeColumn(b *proto.Buffer) {
	for _, part := range n.parts {
		b.PutRaw(part)
	}
}

func (n native) WriteColumn(w *proto.Writer) {
	for _, part := range n.parts {
		w.ChainWrite(part)
	}
}
