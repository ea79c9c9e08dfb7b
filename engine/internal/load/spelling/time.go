package spelling

import (
	"strings"
	"time"
)

// Order says which of a date's first two numbers is the month. The values are those of --dates,
// and of Postgres's DateStyle.
type Order string

// The orders.
const (
	MonthFirst Order = "mdy"
	DayFirst   Order = "dmy"
)

// Time is a date, perhaps with a time of day and an offset. Postgres reads every text that
// [ParseTime] accepts, and to the same value once DateStyle has the order.
type Time struct {
	Year, Month, Day int
	// Unordered says that the year came last, after two numbers. Month holds the first of them.
	Unordered bool
	// ISO says that the date is written as 2024-02-01.
	ISO bool

	HasClock bool
	Clock    time.Duration
	HasZone  bool
	Offset   time.Duration
}

// Wall returns the date and clock as if they were UTC, and whether the calendar has such a day.
func (t Time) Wall(order Order) (time.Time, bool) {
	if t.Unordered && order == DayFirst {
		t.Month, t.Day = t.Day, t.Month
	}
	day := time.Date(t.Year, time.Month(t.Month), t.Day, 0, 0, 0, 0, time.UTC)
	return day.Add(t.Clock), t.Year > 0 && t.Month >= 1 && t.Month <= 12 && t.Day >= 1 && (t.Day <= 28 || day.Day() == t.Day)
}

// ParseTime reads dates such as 2024-02-01, 2024/2/1, 1/2/24, 01.02.2024, 1-Feb-2024 and
// February 1, 2024, and after them times such as 08:54, 8:54:01 PM and 08:54:01.25+01:00.
func ParseTime(text string) (t Time, ok bool) {
	s := scanner{text}
	if !s.date(&t) {
		return t, false
	}
	if s.rest == "" {
		return t, true
	}
	if !t.ISO || !s.take("T") {
		if s.take(","); !s.take(" ") {
			return t, false
		}
	}
	return t, s.clock(&t) && (s.rest == "" || s.zone(&t)) && s.rest == ""
}

type scanner struct{ rest string }

func (s *scanner) take(prefix string) (found bool) {
	if found = len(s.rest) >= len(prefix) && strings.EqualFold(s.rest[:len(prefix)], prefix); found {
		s.rest = s.rest[len(prefix):]
	}
	return found
}

// number takes up to most digits, and says how many there were.
func (s *scanner) number(most int) (value, digits int) {
	for ; digits < min(most, len(s.rest)) && s.rest[digits]-'0' <= 9; digits++ {
		value = value*10 + int(s.rest[digits]-'0')
	}
	s.rest = s.rest[digits:]
	return value, digits
}

func (s *scanner) date(t *Time) bool {
	first, digits := s.number(4)
	if digits == 0 {
		if t.Month = s.monthName(); t.Month == 0 || !s.take(" ") {
			return false
		}
		t.Day, _ = s.number(2)
		s.take(",")
		return s.take(" ") && s.year(t, false)
	}
	if digits == 3 || s.rest == "" || strings.IndexByte("-/. ", s.rest[0]) < 0 {
		return false
	}
	sign := s.rest[:1]
	s.rest = s.rest[1:]
	second, secondDigits := s.number(2)
	switch {
	case secondDigits == 0:
		t.Day, t.Month = first, s.monthName()
		return digits <= 2 && t.Month > 0 && sign != "." && s.take(sign) && s.year(t, sign == "-")
	case sign == " " || !s.take(sign):
		return false
	case digits == 4:
		t.Year, t.Month = first, second
		t.Day, digits = s.number(2)
		t.ISO = sign == "-" && secondDigits == 2 && digits == 2
		return t.ISO || digits > 0 && sign != "." || digits == 2 && secondDigits == 2
	}
	t.Month, t.Day, t.Unordered = first, second, true
	// 1.2.10 is more likely a version, and 10-11-12 could begin with its year.
	return s.year(t, sign == "/" || sign == "." && digits == 2 && secondDigits == 2)
}

func (s *scanner) year(t *Time, mayBeShort bool) bool {
	year, digits := s.number(4)
	if digits == 2 {
		year += 1900
		if year < 1970 {
			year += 100
		}
	}
	t.Year = year
	return digits == 4 && year >= 1000 || digits == 2 && mayBeShort
}

func (s *scanner) monthName() int {
	for month := time.January; month <= time.December; month++ {
		if s.take(month.String()) || s.take(month.String()[:3]) {
			return int(month)
		}
	}
	return 0
}

func (s *scanner) clock(t *Time) bool {
	hour, digits := s.number(2)
	minute, found := s.sixtieths()
	if digits == 0 || hour > 23 || !found {
		return false
	}
	second, found := s.sixtieths()
	t.HasClock, t.Clock = true, time.Duration(minute*60+second)*time.Second
	if found && s.take(".") {
		fraction, digits := s.number(9)
		for range 9 - digits {
			fraction *= 10
		}
		if t.Clock += time.Duration(fraction); digits == 0 {
			return false
		}
	}
	am := s.take(" AM") || s.take("AM")
	pm := !am && (s.take(" PM") || s.take("PM"))
	if am || pm {
		if hour > 12 {
			return false
		}
		if hour %= 12; pm {
			hour += 12
		}
	}
	t.Clock += time.Duration(hour) * time.Hour
	return true
}

// sixtieths takes a colon and two digits, or nothing.
func (s *scanner) sixtieths() (int, bool) {
	if len(s.rest) < 3 || s.rest[0] != ':' || s.rest[1]-'0' > 5 || s.rest[2]-'0' > 9 {
		return 0, false
	}
	s.rest = s.rest[1:]
	value, _ := s.number(2)
	return value, true
}

func (s *scanner) zone(t *Time) bool {
	t.HasZone = true
	if s.take(" "); s.take("Z") || s.take("UTC") {
		return true
	}
	west := s.take("-")
	if !west && !s.take("+") {
		return false
	}
	hours, digits := s.number(2)
	colon := s.take(":")
	minutes, minuteDigits := s.number(2)
	if t.Offset = time.Duration(hours*60+minutes) * time.Minute; west {
		t.Offset = -t.Offset
	}
	return digits == 2 && hours <= 15 && minutes < 60 && (minuteDigits == 2 || minuteDigits == 0 && !colon)
}
