package table

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/records"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/spelling"
)

var valueSQL = db.PG("load/table.sql#value")

// The types that a load chooses, as format_type spells them.
const (
	text        = "text"
	boolean     = "boolean"
	smallint    = "smallint"
	integer     = "integer"
	bigint      = "bigint"
	numeric     = "numeric"
	date        = "date"
	timestamp   = "timestamp without time zone"
	timestamptz = "timestamp with time zone"
	jsonb       = "jsonb"
)

// integers are in the order of widening.
var integers = []string{smallint, integer, bigint, numeric}

// stored is a column of the table.
type stored struct {
	Name string
	// Declared is the type in full. Type has no length, since a cast to varchar(5) cuts a longer
	// value where an insert refuses it, and is the base of a domain.
	Declared, Type string
	// Scale is the decimals that a numeric keeps, or -1 for all.
	Scale int
}

func newStored(name, kind string) stored {
	return stored{Name: name, Declared: kind, Type: kind, Scale: -1}
}

func (s stored) isNumber() bool {
	return slices.Contains(integers, s.Type) || s.Type == "real" || s.Type == "double precision"
}

func (s stored) isDate() bool { return s.Type == date || s.Type == timestamp || s.Type == timestamptz }

// infer picks the narrowest type that holds every value of a new column.
func (f *file) infer(c *column) (string, error) {
	notNumber, d := f.notNumber(c), &c.dates
	switch {
	case c.nested:
		return jsonb, nil
	case c.values == 0:
		return text, nil
	case !c.notBoolean.seen() && !c.strings:
		return boolean, nil
	case !notNumber.seen() && !c.strings && !c.zeroed.seen():
		mark, err := f.markOf(c)
		return integers[c.as(mark).size], err
	case d.fit() && (f.separator != 0 || !d.notISO) && d.zoned.seen() != d.unzoned.seen():
		return d.kind(), nil
	}
	// A stray value deserves a word: one after others that fit a type, or a first that is unlike the rest.
	stray := latest(c.notBoolean, notNumber, d.notMonthFirst, d.notDayFirst)
	unlike := c.digitLed > c.values/2 && c.first.value[0]-'0' > 9 && notNumber.seen()
	if (stray.line > c.first.line && notNumber.seen() || unlike) && (c.literals || !c.strings) {
		f.Note("column %s is text because of %s on line %d", records.Show(c.Name), records.Show(stray.value), stray.line)
	}
	return text, nil
}

func (d *dates) kind() string {
	switch {
	case d.zoned.seen():
		return timestamptz
	case d.clock:
		return timestamp
	}
	return date
}

// widen returns the type that a column of the table needs for the file's values. It refuses those
// that a cast would change without a word, and leaves other misfits for the cast to find. ours says
// that a load chose the table's types.
func (f *file) widen(c *column, ours bool) (string, error) {
	s, d := c.stored, &c.dates
	refuse := func(at sighting, is string) (string, error) {
		return "", c.bad(at, fmt.Sprintf("%s, and the column is %s. Correct the value, or run: ALTER TABLE %s ALTER %s TYPE text",
			is, s.Declared, f.target.Ident(), db.PGIdent(s.Name)))
	}
	switch notNumber := f.notNumber(c); {
	case s.isNumber() && notNumber.seen():
		return refuse(notNumber, "is not a number")
	case s.isNumber() && c.zeroed.seen() && ours:
		return text, nil
	case s.isNumber() && c.zeroed.seen():
		return refuse(c.zeroed, "would lose its leading zero or plus")
	case slices.Contains(integers, s.Declared):
		mark, err := f.markOf(c)
		return integers[max(c.as(mark).size, slices.Index(integers, s.Declared))], err
	case s.isDate() && !d.fit():
		return refuse(latest(d.notMonthFirst, d.notDayFirst), "is not a date such as 2024-02-01 or 2024-02-01 08:30:00")
	case s.isDate() && s.Type != timestamptz && d.zoned.seen():
		return refuse(d.zoned, "has a time zone")
	case s.Type == date && d.clock:
		return timestamp, nil
	case s.Type == timestamptz && d.unzoned.seen():
		f.Note("column %s: read times without a zone as UTC", records.Show(c.Name))
	}
	return s.Declared, nil
}

// cast writes the column's Value, and notes what it does beyond a plain cast.
func (f *file) cast(c *column) error {
	s := c.stored
	v := struct {
		Staged, Type, Padding string
		Tagged, JSON, Plain   bool
		Markers               []string
		// From and To are the arguments of translate.
		From, To string
	}{Staged: c.Staged, Type: s.Type, Padding: padding, Tagged: f.separator == 0, JSON: s.Type == jsonb || s.Type == "json"}
	v.Plain = !s.isNumber() && !s.isDate() && s.Type != boolean
	// Text keeps its markers: NA is also Namibia.
	if !v.Plain && c.markers > 0 {
		if slices.Contains(f.target.Key, fold(c.label())) {
			return c.bad(c.firstMarker, "is no value, so the row cannot be matched by its key. Fill it in, or check --key")
		}
		v.Markers = spelling.Markers
		f.Note("column %s: values such as NULL, NA or blanks, read as NULL: %s", records.Show(c.Name), humanize.Comma(c.markers))
	}
	if s.isNumber() {
		mark, err := f.markOf(c)
		if err != nil {
			return err
		}
		as := c.as(mark)
		if as.grouped || as.marked && mark == spelling.Comma {
			v.From, v.To = string(mark)+string(mark.Other())+spelling.Spacers, "."
			f.Note("column %s: read numbers as in 1%c234%c5", records.Show(c.Name), mark.Other(), mark)
		}
		if c.minus {
			v.From, v.To = spelling.Minus+v.From, "-"+v.To
		}
		if s.Scale >= 0 && as.decimals > s.Scale {
			f.Note("column %s: rounded numbers to fit %s", records.Show(c.Name), s.Declared)
		}
	}
	c.Value = db.RenderPG(valueSQL, v)
	return nil
}
