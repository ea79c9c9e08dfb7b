package table

import (
	"slices"
	"strconv"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/internal/load/records"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/spelling"
)

// padding is taken off a value that is not text.
const padding = " \t\u00a0"

// maxDigits bounds a number on each side of its mark. Past it, a value is more likely a code, such as 12E4567.
const maxDigits = 1000

// sighting is the first value of some sort. Its line is 0 while there has been none.
type sighting struct {
	line  int64
	value string
}

func (s sighting) seen() bool { return s.line > 0 }

func (s *sighting) keep(at sighting) {
	if !s.seen() {
		const enough = 100 // for a message, and it lets go of the row
		*s = sighting{at.line, strings.Clone(at.value[:min(len(at.value), enough)])}
	}
}

// profile is what all the values of a column have in common.
type profile struct {
	values, markers    int64
	first, firstMarker sighting
	notBoolean         sighting
	// point and comma read the values as numbers with that decimal mark.
	point, comma numbers
	// zeroed has a leading zero, or a plus before a long run of digits, as ids and phone numbers do.
	zeroed sighting
	dates  dates
	// nested, strings and literals say what JSON held: objects or arrays, strings, and the rest.
	nested, strings, literals bool
	// digitLed counts the values that begin with a digit, as numbers and dates do.
	digitLed int64
	minus    bool
}

type numbers struct {
	misfit sighting
	// signed has a decimal mark or sets off thousands, so the other mark would read it differently.
	signed          sighting
	marked, grouped bool
	// size is an index into integers.
	size     int
	decimals int
}

type dates struct {
	notMonthFirst, notDayFirst sighting
	// twoWay has a day and a month that could change places.
	twoWay         sighting
	zoned, unzoned sighting
	clock, notISO  bool
}

func (p *profile) seeCell(line int64, cell string) {
	if cell != "" {
		p.see(sighting{line, strings.Trim(cell, padding)})
	}
}

// seeField returns the text to stage.
func (p *profile) seeField(line int64, field records.Field) string {
	switch {
	case field.IsString:
		if p.see(sighting{line, strings.Trim(field.Value, padding)}) {
			p.strings = true
		}
		return stringTag + field.Value
	case field.Value == "null":
		return ""
	case field.Value[0] == '{' || field.Value[0] == '[':
		p.nested = true
	default:
		p.literals = true
	}
	p.see(sighting{line, field.Value})
	return field.Value
}

// see reports whether it was given a value, and not a marker.
func (p *profile) see(at sighting) bool {
	if spelling.IsMarker(at.value) {
		p.markers++
		p.firstMarker.keep(at)
		return false
	}
	p.values++
	if at.value[0]-'0' <= 9 {
		p.digitLed++
	}
	p.minus = p.minus || strings.HasPrefix(at.value, spelling.Minus)
	p.first.keep(at)
	if !p.notBoolean.seen() && !strings.EqualFold(at.value, "true") && !strings.EqualFold(at.value, "false") {
		p.notBoolean.keep(at)
	}
	p.seeNumber(&p.point, spelling.Point, at)
	p.seeNumber(&p.comma, spelling.Comma, at)
	p.dates.see(at)
	return true
}

func (p *profile) seeNumber(as *numbers, mark spelling.Mark, at sighting) {
	if as.misfit.seen() {
		return
	}
	n, ok := spelling.ParseNumber(at.value, mark)
	digits, decimals := n.Digits(), len(n.Decimals)-n.Exponent
	if !ok || len(digits)+n.Exponent > maxDigits || decimals > maxDigits {
		as.misfit.keep(at)
		return
	}
	const phoneDigits = 8
	if len(digits) > 1 && digits[0] == '0' || at.value[0] == '+' && len(digits) >= phoneDigits && !n.Marked && !n.Grouped {
		p.zeroed.keep(at)
	}
	if n.Marked || n.Grouped && strings.IndexByte(at.value, byte(mark.Other())) >= 0 {
		as.signed.keep(at)
	}
	as.marked, as.grouped = as.marked || n.Marked, as.grouped || n.Grouped
	as.size, as.decimals = max(as.size, sizeOf(n)), max(as.decimals, decimals)
}

func sizeOf(n spelling.Number) int {
	value, err := strconv.ParseInt(n.Whole, 10, 64)
	switch {
	case err != nil || n.Marked || n.Scaled:
		return slices.Index(integers, numeric)
	case value != int64(int32(value)):
		return slices.Index(integers, bigint)
	case value != int64(int16(value)):
		return slices.Index(integers, integer)
	}
	return slices.Index(integers, smallint)
}

func (p *profile) as(mark spelling.Mark) *numbers {
	if mark == spelling.Comma {
		return &p.comma
	}
	return &p.point
}

func (d *dates) see(at sighting) {
	if !d.fit() {
		return
	}
	t, ok := spelling.ParseTime(at.value)
	if _, exists := t.Wall(spelling.MonthFirst); !ok || !exists {
		d.notMonthFirst.keep(at)
	}
	if _, exists := t.Wall(spelling.DayFirst); !ok || !exists {
		d.notDayFirst.keep(at)
	}
	if t.Unordered && t.Month != t.Day {
		d.twoWay.keep(at)
	}
	if t.HasZone {
		d.zoned.keep(at)
	} else {
		d.unzoned.keep(at)
	}
	d.clock, d.notISO = d.clock || t.HasClock, d.notISO || !t.ISO
}

func (d *dates) fit() bool { return !d.notMonthFirst.seen() || !d.notDayFirst.seen() }

// latest returns the value that ended the last of several readings.
func latest(misfits ...sighting) sighting {
	return slices.MaxFunc(misfits, func(a, b sighting) int { return int(a.line - b.line) })
}
