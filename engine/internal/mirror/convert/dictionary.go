package convert

// The native form of a LowCardinality column starts with these two words.
const (
	dictionaryVersion = 1
	// Keys are UInt32, and the block brings its own values, which replace earlier ones.
	dictionaryLayout = 2 | 1<<9 | 1<<10
)

// dictionary numbers a block's different strings, so that each is sent once. Number 0 stands for NULL.
type dictionary struct {
	numbers map[string]uint32
	values  []byte
}

func newDictionary() *dictionary {
	return &dictionary{numbers: map[string]uint32{}, values: []byte{0}}
}

func (d *dictionary) encode(dst, value []byte) ([]byte, fit) {
	number, known := d.numbers[string(value)]
	if !known {
		number = uint32(len(d.numbers) + 1)
		d.numbers[string(value)] = number
		d.values, _ = encodeString(d.values, value)
	}
	return le.AppendUint32(dst, number), exact
}

func (d *dictionary) reset() {
	clear(d.numbers)
	d.values = d.values[:1]
}

// column lays out the rows whose numbers are in keys.
func (d *dictionary) column(t Type, keys []byte) native {
	head := le.AppendUint64(le.AppendUint64(le.AppendUint64(nil, dictionaryVersion), dictionaryLayout), uint64(len(d.numbers)+1))
	rows := len(keys) / 4
	return native{"LowCardinality(" + t.ClickHouse() + ")", rows, [][]byte{head, d.values, le.AppendUint64(nil, uint64(rows)), keys}}
}
