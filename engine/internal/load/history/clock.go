package history

import (
	"context"
	"fmt"
	"time"
	_ "time/tzdata" // a bare container has no zone files

	"github.com/citibike-tui/citibike-tui/engine/internal/load/spelling"
)

// A year outside these is a slip, and each would cost a partition.
const firstYear, lastYear = 2000, 2060

var newYork = func() *time.Location {
	location, err := time.LoadLocation("America/New_York")
	if err != nil {
		panic(err)
	}
	return location
}()

// timing is when a trip ran. The end is zero where the file has none.
type timing struct {
	start, end time.Time
	// The walls are what New York's clocks showed, as if in UTC.
	startWall, endWall time.Time
	// seconds is the file's own duration, if stated.
	seconds int32
	stated  bool
}

// reading is the instants that a written time can mean. They differ only in the repeated hour.
type reading struct {
	wall, early, late time.Time
	skipped           bool
}

func (c *converter) times(ctx context.Context) (timing, error) {
	seconds, stated, err := c.whole(duration, 32)
	if err != nil {
		return timing{}, err
	}
	start, err := c.read(ctx, startedAt)
	if err != nil {
		return timing{}, err
	}
	var end reading
	if c.get(endedAt) != "" {
		if end, err = c.read(ctx, endedAt); err != nil {
			return timing{}, err
		}
	}
	trip := timing{start.early, end.early, start.wall, end.wall, int32(seconds), stated}
	if start.skipped || end.skipped {
		c.skippedHour++
	}
	if !start.early.Equal(start.late) || !end.early.Equal(end.late) {
		c.repeatedHour++
		trip.settle(start, end)
	}
	return trip, nil
}

// settle picks, in the repeated hour, the instants that come nearest to the stated duration, or
// else give the shortest trip that does not run backwards. Of equals it takes the earlier.
func (t *timing) settle(start, end reading) {
	if t.end.IsZero() {
		return
	}
	misfit := func(from, to time.Time) time.Duration {
		took := to.Sub(from)
		if took < 0 {
			return 1000*time.Hour - took
		}
		return (took - time.Duration(t.seconds)*time.Second).Abs()
	}
	for _, from := range [...]time.Time{start.early, start.late} {
		for _, to := range [...]time.Time{end.early, end.late} {
			if misfit(from, to) < misfit(t.start, t.end) {
				t.start, t.end = from, to
			}
		}
	}
}

func (c *converter) read(ctx context.Context, f field) (r reading, err error) {
	written, ok := spelling.ParseTime(c.get(f))
	if !ok || !written.HasClock {
		return r, c.bad(f, "is not a date with a time of day, such as 2024-09-06 16:30:38. If a spreadsheet has changed it, load the publisher's own file")
	}
	if written.Unordered && c.order == "" && written.Month != written.Day {
		if c.order, err = c.findOrder(ctx, f); err != nil {
			return r, err
		}
	}
	wall, ok := written.Wall(c.order)
	switch {
	case !ok && written.Unordered:
		return r, c.bad(f, fmt.Sprintf("is no day of the calendar when dates are read as %s. Correct it, or give the order with --dates", c.order))
	case !ok || written.Year < firstYear || written.Year > lastYear:
		return r, c.bad(f, fmt.Sprintf("is no day of the years %d to %d. Correct it", firstYear, lastYear))
	case written.HasZone:
		at := wall.Add(-written.Offset)
		return reading{wall: at.Add(offsetAt(at)), early: at, late: at}, nil
	}
	return c.zone.read(wall), nil
}

// zone remembers a stretch of wall times that share one offset, since looking one up is slow.
type zone struct {
	from, to time.Time
	offset   time.Duration
}

// read takes a time in the skipped hour as standard time, as Postgres does.
func (z *zone) read(wall time.Time) reading {
	const margin = 24 * time.Hour
	if wall.After(z.from) && wall.Before(z.to) {
		at := wall.Add(-z.offset)
		return reading{wall: wall, early: at, late: at}
	}
	before, after := offsetAt(wall.Add(-margin)), offsetAt(wall.Add(margin))
	early, late := wall.Add(-before), wall.Add(-after)
	switch earlyHolds, lateHolds := offsetAt(early) == before, offsetAt(late) == after; {
	case before == after:
		from, to := early.In(newYork).ZoneBounds()
		*z = zone{from.Add(margin), to.Add(-margin), before}
	case !lateHolds:
		return reading{wall: wall, early: early, late: early, skipped: !earlyHolds}
	case !earlyHolds:
		early = late
	}
	return reading{wall: wall, early: early, late: late}
}

func offsetAt(at time.Time) time.Duration {
	_, seconds := at.In(newYork).Zone()
	return time.Duration(seconds) * time.Second
}
