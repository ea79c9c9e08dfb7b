package history

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"sync/atomic"

	"github.com/citibike-tui/citibike-tui/engine/internal/load/input"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/records"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/spelling"
)

// dateClues is what a file's dates show of their order.
type dateClues struct {
	// proven is set by a number above 12, which cannot be a month.
	proven spelling.Order
	first  spelling.Time
	// firstVaries says that the number before the first sign is not the same in every start.
	firstVaries bool
	// foreign says that some date is not written as the publisher does, 10/1/2015.
	foreign bool
}

// findOrder reads ahead, in a stream of its own, to learn what 10/1/2015 means in this file.
func (c *converter) findOrder(ctx context.Context, f field) (spelling.Order, error) {
	clues := dateClues{foreign: c.Separator != ','}
	clues.add(c.reader)
	err := clues.gather(ctx, c.file.File)
	if err != nil && !errors.Is(err, input.ErrPipe) {
		return "", err
	}
	if clues.proven != "" {
		return clues.proven, nil
	}
	// The publisher's names begin with the year and the month.
	name, first := path.Base(c.file.Name), clues.first
	namesFirst := strings.Contains(name, fmt.Sprintf("%d%02d", first.Year, first.Month))
	namesSecond := strings.Contains(name, fmt.Sprintf("%d%02d", first.Year, first.Day))
	switch {
	case err != nil:
	case namesSecond && (!namesFirst || clues.firstVaries):
		c.file.Note("read dates day first, which agrees with the month in the file's name")
		return spelling.DayFirst, nil
	case namesFirst && !clues.firstVaries:
		return spelling.MonthFirst, nil
	case !clues.foreign && !clues.firstVaries:
		c.file.Note("read dates month first, as the publisher writes them; --dates dmy reads them day first")
		return spelling.MonthFirst, nil
	}
	return "", c.bad(f, "can be read month first or day first, and nothing in the file tells which. Say it with --dates mdy or --dates dmy")
}

func (d *dateClues) gather(ctx context.Context, file input.File) error {
	if d.proven != "" {
		return nil
	}
	stream, err := file.Open(new(atomic.Int64))
	if err != nil {
		return err
	}
	defer stream.Close()
	text, err := records.Peek(stream)
	if err != nil {
		return err
	}
	rows, err := openTrips(text)
	for err == nil && d.proven == "" && ctx.Err() == nil {
		if err = rows.advance(); err == nil {
			d.add(rows)
		}
	}
	if err == nil || errors.Is(err, io.EOF) {
		return ctx.Err()
	}
	return err
}

func (d *dateClues) add(row *reader) {
	for _, f := range [...]field{startedAt, endedAt} {
		text := row.get(f)
		t, ok := spelling.ParseTime(text)
		switch {
		case !ok || !t.Unordered:
			continue
		case t.Month > 12:
			d.proven = spelling.DayFirst
		case t.Day > 12:
			d.proven = spelling.MonthFirst
		}
		if d.first.Year == 0 {
			d.first = t
		}
		d.firstVaries = d.firstVaries || f == startedAt && t.Month != d.first.Month
		d.foreign = d.foreign || !strings.HasPrefix(text, fmt.Sprintf("%d/%d/", t.Month, t.Day))
	}
}
