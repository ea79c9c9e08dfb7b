package history

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/spelling"
)

var stationsSQL = db.PG("load/history.sql#stations")

// stations finds keys by short_name. Of stations that share one, the latest wins.
type stations struct{ exact, trimmed map[string]int64 }

func readStations(ctx context.Context, s *db.Servers) (stations, error) {
	known := stations{map[string]int64{}, map[string]int64{}}
	var name string
	var key int64
	rows, _ := s.PG.Query(ctx, stationsSQL)
	_, err := pgx.ForEachRow(rows, []any{&name, &key}, func() error {
		known.exact[name], known.trimmed[trimZeros(name)] = key, key
		return nil
	})
	return known, err
}

func (s stations) find(id string) (key int64, found bool) {
	if key, found = s.exact[id]; !found {
		key, found = s.trimmed[trimZeros(id)]
	}
	return key, found
}

// trimZeros spells an id as a program does that took it for a number: 7932.1 for 7932.10, 164 for 164.0.
func trimZeros(id string) string {
	if n, ok := spelling.ParseNumber(id, spelling.Point); ok && n.Marked && !n.Scaled {
		return strings.TrimSuffix(strings.TrimRight(id, "0"), ".")
	}
	return id
}

// plainID undoes what a spreadsheet does to an id that looks like a number: 7932,10, 7,932.10 and 7 932,10.
// The publisher's ids have at most two decimals, so three digits after a sign are thousands.
func plainID(id string) string {
	plain := !strings.ContainsFunc(id, func(r rune) bool { return r < '.' || r > 'z' })
	if plain && (len(id) < 5 || id[len(id)-4] != '.') {
		return id
	}
	if n, ok := parseCount(id); ok && n.Marked {
		return n.Whole + "." + n.Decimals
	} else if ok {
		return n.Whole
	}
	return id
}

// parseCount reads a number that never has three decimals, under whichever mark fits.
func parseCount(text string) (spelling.Number, bool) {
	text = strings.ReplaceAll(text, " ", "\u00a0")
	for _, mark := range [...]spelling.Mark{spelling.Point, spelling.Comma} {
		if n, ok := spelling.ParseNumber(text, mark); ok && !n.Scaled && len(n.Decimals) != 3 {
			return n, true
		}
	}
	return spelling.Number{}, false
}
