package text

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
)

const day = 24 * time.Hour

// Count writes n with thousands separators.
func Count[N ~int | ~int32 | ~int64 | ~uint64 | ~float64](n N) string {
	return humanize.Comma(int64(n))
}

// Plural writes a count and its noun, as in "1 row" and "2,500 rows".
func Plural[N ~int | ~int32 | ~int64 | ~uint64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Count(n) + " " + noun + "s"
}

// Bytes writes a size, as in "38 MiB".
func Bytes[N ~int64 | ~uint64 | ~float64](n N) string {
	return humanize.IBytes(uint64(max(n, 0)))
}

// Seconds converts a count of seconds, holding it within what a Duration can be.
func Seconds(s float64) time.Duration {
	const century = 100 * 365 * day
	return time.Duration(min(s, century.Seconds()) * float64(time.Second))
}

// Span writes a length of time in its two largest units, as in "31m 30s".
func Span(d time.Duration) string {
	d = max(d, 0)
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return twoUnits(d, time.Minute, "m", time.Second, "s")
	case d < day:
		return twoUnits(d, time.Hour, "h", time.Minute, "m")
	case d < 100*day:
		return twoUnits(d, day, "d", time.Hour, "h")
	}
	return Count(d/day) + "d"
}

func twoUnits(d, large time.Duration, largeName string, small time.Duration, smallName string) string {
	if rest := d % large / small; rest > 0 {
		return fmt.Sprintf("%d%s %d%s", d/large, largeName, rest, smallName)
	}
	return fmt.Sprintf("%d%s", d/large, largeName)
}

// Elapsed writes how long some work took, as in "11 ms" or "4.70 s".
func Elapsed(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1f ms", float64(d)/float64(time.Millisecond))
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return Span(d)
}

// Ago writes how long before now t was, or "never" for the zero time.
func Ago(t, now time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return Span(now.Sub(t)) + " ago"
}

// Clock writes t in now's zone, with its date unless that is today's.
func Clock(t, now time.Time) string {
	t = t.In(now.Location())
	if t.Year() == now.Year() && t.YearDay() == now.YearDay() {
		return t.Format(time.TimeOnly)
	}
	return t.Format(time.DateTime)
}
