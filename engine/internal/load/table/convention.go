package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/internal/load/records"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/spelling"
)

// marksFor lists the decimal marks under which a column can be read at all.
func (f *file) marksFor(c *column) []spelling.Mark {
	switch {
	case f.separator == 0:
		return []spelling.Mark{spelling.Point}
	case f.target.Mark != 0:
		return []spelling.Mark{f.target.Mark}
	case f.separator != ';' && !c.comma.marked && !f.shows(spelling.Comma):
		return []spelling.Mark{spelling.Point} // 192.168.100.200 is no number
	}
	return []spelling.Mark{spelling.Point, spelling.Comma}
}

// shows reports whether some column has decimals that only this mark can read.
func (f *file) shows(mark spelling.Mark) bool {
	return slices.ContainsFunc(f.columns, func(c *column) bool {
		as := c.as(mark)
		return !as.misfit.seen() && as.marked && c.as(mark.Other()).misfit.seen()
	})
}

// notNumber is the value that keeps a column from being numbers, if there is one.
func (f *file) notNumber(c *column) (misfit sighting) {
	for _, mark := range f.marksFor(c) {
		if !c.as(mark).misfit.seen() {
			return sighting{}
		}
		misfit = latest(misfit, c.as(mark).misfit)
	}
	return misfit
}

// markOf says how a column of numbers is to be read. Where its own values leave that open, as 1,234
// does, the file's other columns decide.
func (f *file) markOf(c *column) (spelling.Mark, error) {
	marks := slices.DeleteFunc(f.marksFor(c), func(mark spelling.Mark) bool { return c.as(mark).misfit.seen() })
	if len(marks) == 1 || !c.point.signed.seen() {
		return marks[0], nil
	}
	switch point, comma := f.shows(spelling.Point), f.shows(spelling.Comma); {
	case point && !comma:
		return spelling.Point, nil
	case comma && !point:
		return spelling.Comma, nil
	case f.separator == ',' && !strings.Contains(c.point.signed.value, ","):
		return spelling.Point, nil
	}
	return 0, c.bad(c.point.signed, "can be read with decimals or with thousands, and nothing in the file tells which. Say it with --decimal point or --decimal comma")
}

// orderOf says how the file's columns of dates are to be read. One that has a day above 12 decides for all.
func (f *file) orderOf(dated []*column) (spelling.Order, error) {
	order := f.target.Order
	for _, c := range dated {
		shown, proof := spelling.MonthFirst, c.dates.notDayFirst
		if c.dates.notMonthFirst.seen() {
			shown, proof = spelling.DayFirst, c.dates.notMonthFirst
		}
		switch {
		case !proof.seen() || order == shown:
		case order == "":
			order = shown
		default:
			return "", c.bad(proof, fmt.Sprintf("is no day of the calendar when dates are read as %s, as --dates or an earlier column has them. Write all dates in one order", order))
		}
	}
	for _, c := range dated {
		switch {
		case !c.dates.twoWay.seen():
		case order == "":
			return "", c.bad(c.dates.twoWay, "can be read month first or day first, and nothing in the file tells which. Say it with --dates mdy or --dates dmy")
		default:
			f.Note("column %s: read dates as %s", records.Show(c.Name), order)
		}
	}
	return cmp.Or(order, spelling.MonthFirst), nil
}
