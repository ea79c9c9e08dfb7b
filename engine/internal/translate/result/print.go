package result

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/convert"
)

const microsPerDay = 86400 * 1_000_000

func (v *vector) print(dst []byte, row int, c *Column) (out []byte, null bool) {
	if v = v.present(row); v == nil {
		return dst, true
	}
	switch v.form {
	case pair:
		return v.printPair(dst, row, c)
	case array:
		return v.printArray(dst, row, c), false
	case str:
		if c.Kind == convert.Bytea {
			return hex.AppendEncode(append(dst, `\x`...), v.at(row)), false
		}
		return append(dst, v.at(row)...), false
	case float:
		return appendFloat(dst, v.at(row)), false
	case day:
		return time.Unix(v.integer(row)*86400, 0).UTC().AppendFormat(dst, time.DateOnly), false
	case moment:
		return appendMoment(dst, v.integer(row), c.Kind), false
	case uuid:
		high, low := le.Uint64(v.at(row)), le.Uint64(v.at(row)[8:])
		return fmt.Appendf(dst, "%08x-%04x-%04x-%04x-%012x", high>>32, high>>16&0xffff, high&0xffff, low>>48, low&(1<<48-1)), false
	}
	switch c.Kind {
	case convert.Bool:
		return append(dst, "ft"[min(v.integer(row), 1)]), false
	case Interval:
		return appendInterval(dst, v.integer(row)), false
	}
	return v.appendNumber(dst, row, c.Scale), false
}

// printPair prints an array with its NULL flag, a sum with its count, or a numeric with its decimals.
func (v *vector) printPair(dst []byte, row int, c *Column) (out []byte, null bool) {
	first, second := v.inner[0].present(row), v.inner[1].present(row)
	switch {
	case first == nil || second == nil:
		return dst, true
	case first.form == array:
		if second.integer(row) != 0 {
			return dst, true
		}
		return first.printArray(dst, row, c), false
	case c.Kind == Average:
		return appendAverage(dst, first.big(row), first.scale, second.integer(row)), false
	}
	return first.appendNumber(dst, row, int(second.integer(row))), false
}

func (v *vector) printArray(dst []byte, row int, c *Column) []byte {
	var start uint64
	if row > 0 {
		start = le.Uint64(v.at(row - 1))
	}
	dst = append(dst, '{')
	var element []byte
	for i := start; i < le.Uint64(v.at(row)); i++ {
		if i > start {
			dst = append(dst, ',')
		}
		var null bool
		if element, null = v.inner[0].print(element[:0], int(i), c); null {
			dst = append(dst, "NULL"...)
			continue
		}
		dst = append(dst, '"')
		for _, b := range element {
			if b == '"' || b == '\\' {
				dst = append(dst, '\\')
			}
			dst = append(dst, b)
		}
		dst = append(dst, '"')
	}
	return append(dst, '}')
}

func appendFloat(dst, value []byte) []byte {
	var f float64
	if len(value) == 4 {
		f = float64(math.Float32frombits(le.Uint32(value)))
	} else {
		f = math.Float64frombits(le.Uint64(value))
	}
	if math.IsInf(f, 0) {
		return append(dst, map[bool]string{true: "Infinity", false: "-Infinity"}[f > 0]...)
	}
	return strconv.AppendFloat(dst, f, 'g', -1, 8*len(value))
}

func appendMoment(dst []byte, micros int64, k convert.Kind) []byte {
	if k == convert.Time {
		return appendClock(dst, micros)
	}
	// RFC 3339 has a fast path in package time.
	start := len(dst)
	dst = bytes.TrimSuffix(time.UnixMicro(micros).UTC().AppendFormat(dst, time.RFC3339Nano), []byte("Z"))
	dst[start+len(time.DateOnly)] = ' '
	if k == convert.Timestamptz {
		return append(dst, "+00"...)
	}
	return dst
}

func appendClock(dst []byte, micros int64) []byte {
	seconds := micros / 1e6
	return fmt.Appendf(dst, "%02d:%02d:%02d.%06d", seconds/3600, seconds/60%60, seconds%60, micros%1e6)
}

// appendInterval counts whole days apart, as the difference of two timestamps does. Each part has
// its own sign, so that IntervalStyle does not matter.
func appendInterval(dst []byte, micros int64) []byte {
	sign := "+"
	if micros < 0 {
		sign, micros = "-", -micros
	}
	return appendClock(fmt.Appendf(dst, "%s%d days %[1]s", sign, micros/microsPerDay), micros%microsPerDay)
}
