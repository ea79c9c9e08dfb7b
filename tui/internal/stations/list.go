package stations

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/scroll"
	"github.com/citibike-tui/citibike-tui/tui/internal/stationmap"
	"github.com/citibike-tui/citibike-tui/tui/internal/text"
)

const noStation = 0

// entry is a station with what drawing and filtering need worked out.
type entry struct {
	status.Station
	// folded is what the filter searches, and rank what the names sort by.
	label, folded, rank string
	spot                stationmap.Spot
}

// order is a column to sort by. Counts come largest first.
type order struct {
	name  string
	count func(*entry) *int
}

var orders = []order{
	{name: "name"},
	{"bikes", func(e *entry) *int { return e.Bikes }},
	{"e-bikes", func(e *entry) *int { return e.EBikes }},
	{"docks", func(e *entry) *int { return e.Docks }},
}

// catalogue is every station, sorted every way. It is built off the interface's
// goroutine, so that a key costs one pass over it at most.
type catalogue struct {
	sorted [][]*entry
	area   stationmap.Area
}

func newCatalogue(stations []status.Station) catalogue {
	entries, byName := make([]entry, len(stations)), make([]*entry, len(stations))
	for i, s := range stations {
		label := text.Clean(cmp.Or(s.Name, "(unlisted "+s.ID+")"))
		byName[i] = &entries[i]
		entries[i] = entry{s, label, strings.ToLower(label + " " + s.ID), rank(label), stationmap.Spot{Lat: s.Lat, Lon: s.Lon, Supply: supply(s)}}
	}
	// The entries themselves are sorted, so that a pass in the usual order reads memory in order too.
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.rank, b.rank) })
	c := catalogue{sorted: [][]*entry{byName}, area: stationmap.Around(appendSpots(nil, byName))}
	for _, o := range orders[1:] {
		c.sorted = append(c.sorted, slices.SortedStableFunc(slices.Values(byName), func(a, b *entry) int {
			return cmp.Compare(orNegative(o.count(b)), orNegative(o.count(a)))
		}))
	}
	return c
}

var digits = regexp.MustCompile(`\d+`)

// rank puts its length before each number in a name, so that 2 Ave sorts before 10 Ave.
func rank(name string) string {
	return digits.ReplaceAllStringFunc(strings.ToLower(name), func(n string) string { return strconv.Itoa(min(len(n), 9)) + n })
}

func orNegative(count *int) int {
	if count == nil {
		return -1
	}
	return *count
}

func supply(s status.Station) stationmap.Supply {
	const few = 3
	switch {
	case s.Bikes == nil || s.Closed:
		return stationmap.Unknown
	case *s.Bikes == 0:
		return stationmap.Empty
	case orNegative(s.Docks) == 0:
		return stationmap.Full
	case *s.Bikes <= few:
		return stationmap.Low
	}
	return stationmap.Fine
}

func appendSpots(located []stationmap.Spot, entries []*entry) []stationmap.Spot {
	for _, e := range entries {
		if e.Located {
			located = append(located, e.spot)
		}
	}
	return located
}

// list is the catalogue as the user has filtered and sorted it.
type list struct {
	catalogue
	filter   string
	order    int
	reversed bool

	shown  []*entry
	spots  []stationmap.Spot
	cursor scroll.Cursor
}

func (l *list) selected() *entry {
	if len(l.shown) == 0 {
		return nil
	}
	return l.shown[l.cursor.At(len(l.shown))]
}

func (l *list) selectedKey() int64 {
	if e := l.selected(); e != nil {
		return e.Key
	}
	return noStation
}

// replace takes fresh figures, and keeps the cursor on its station.
func (l *list) replace(c catalogue) {
	key := l.selectedKey()
	l.catalogue = c
	l.rebuild()
	l.cursor.Select(slices.IndexFunc(l.shown, func(e *entry) bool { return e.Key == key }))
}

func (l *list) narrow(filter string) {
	l.filter = filter
	l.rebuild()
}

func (l *list) sortBy(order int, reversed bool) {
	l.order, l.reversed = order, reversed
	l.rebuild()
}

func (l *list) rebuild() {
	if l.sorted == nil {
		return
	}
	matches := text.Matcher(l.filter)
	l.shown = l.shown[:0]
	for _, e := range l.sorted[l.order] {
		if matches(e.folded) {
			l.shown = append(l.shown, e)
		}
	}
	if l.reversed {
		slices.Reverse(l.shown)
	}
	l.spots = appendSpots(l.spots[:0], l.shown)
	l.cursor.Select(0)
}
