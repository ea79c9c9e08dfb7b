package checks

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/local"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	factsSQL = db.PG("checks/postgres.sql#facts")
	clockSQL = db.CH("checks/clickhouse.sql#clock")
)

const (
	oldestPostgres, newestPostgres = 15, 18
	// A feed's file that is further ahead of ClickHouse's clock than harmfulSkew is refused.
	noticeableSkew, harmfulSkew = 5 * time.Second, 10 * time.Minute
)

// postgresFacts is what any role can read of the server's settings.
type postgresFacts struct {
	major                  int
	version, walLevel      string
	freeSlots, freeSenders int
	slotCap                string
	postGIS                string
	postGISAvailable       bool
	pgClickHouse           string
	collation              string
	skew                   time.Duration
}

func readFacts(ctx context.Context, s *db.Servers) (f postgresFacts, err error) {
	f.skew, err = skew(func(clock *time.Time) error {
		return s.PG.QueryRow(ctx, factsSQL).Scan(&f.major, &f.version, &f.walLevel, &f.freeSlots, &f.freeSenders, &f.slotCap,
			&f.postGIS, &f.postGISAvailable, &f.pgClickHouse, &f.collation, clock)
	})
	return f, err
}

// skew is how far a server's clock lies outside the time that asking it took.
func skew(ask func(*time.Time) error) (time.Duration, error) {
	var clock time.Time
	before := time.Now()
	err := ask(&clock)
	return min(clock.Sub(before), 0) + max(-time.Since(clock), 0), err
}

func fromFacts(decide func(postgresFacts, status.Status) finding) func(*Subject, context.Context) (finding, error) {
	return func(s *Subject, _ context.Context) (finding, error) {
		facts, err := s.facts()
		return decide(facts, s.Status), err
	}
}

func down(server status.Server) finding {
	if server.Embedded {
		return fail(server.Error, "See log/"+server.Name+".log in the data folder.")
	}
	return fail(server.Error, "Check "+server.Name+".url, and that the server at "+server.Address+" runs.")
}

func (s *Subject) postgresVersion(ctx context.Context) (finding, error) {
	if server := s.server(onPostgres); !server.Up {
		return down(server), nil
	}
	return fromFacts(func(f postgresFacts, _ status.Status) finding {
		switch {
		case f.major < oldestPostgres:
			return fail(f.version, fmt.Sprintf("Upgrade to Postgres %d or later.", oldestPostgres))
		case f.major > newestPostgres:
			return warn(f.version+" is newer than any that this release was tested on", "Run `citibike-tui verify` now and then, or use a newer citibike-tui.")
		}
		return pass(f.version)
	})(s, ctx)
}

func (s *Subject) clickHouseVersion(context.Context) (finding, error) {
	switch server := s.server(onClickHouse); {
	case !server.Up:
		return down(server), nil
	case !local.RecentClickHouse(server.Version):
		return fail(server.Version+" has no refreshable views that append", "Upgrade to ClickHouse 24.10 or later."), nil
	default:
		return pass(server.Version), nil
	}
}

func postGIS(f postgresFacts, _ status.Status) finding {
	switch {
	case f.postGIS != "":
		return pass(f.postGIS)
	case f.postGISAvailable:
		return warn("installed on the server, but not created in this database", "As a superuser, run: CREATE EXTENSION postgis. The first start does it if its role may.")
	default:
		return fail("not installed on the server", fmt.Sprintf("Install it (Debian: postgresql-%d-postgis-3), then run: CREATE EXTENSION postgis", f.major))
	}
}

func walLevel(f postgresFacts, _ status.Status) finding {
	if f.walLevel != "logical" {
		return fail("it is "+f.walLevel+", so there is no logical replication", "Run ALTER SYSTEM SET wal_level = logical, or use your provider's setting, and restart Postgres.")
	}
	return pass(f.walLevel)
}

// freeSlots leaves room for the temporary slot that a copy or `verify` takes beside the mirror's own.
func freeSlots(f postgresFacts, s status.Status) finding {
	const remedy = "Drop a slot that nothing reads, or raise max_replication_slots and max_wal_senders and restart Postgres."
	needed := 1
	if slices.ContainsFunc(s.Slots.Value.Slots, func(slot status.Slot) bool { return slot.Ours }) {
		needed = 0
	}
	detail := fmt.Sprintf("%d slots and %d WAL senders are free", f.freeSlots, f.freeSenders)
	switch free := min(f.freeSlots, f.freeSenders); {
	case free < needed:
		return fail(detail+", so the mirror cannot start", remedy)
	case free == needed:
		return warn(detail+", which leaves none for a resync or for verify", remedy)
	}
	return pass(detail)
}

func slotCap(f postgresFacts, _ status.Status) finding {
	if f.slotCap == "-1" {
		return warn("there is none, so a slot that nothing reads can fill the disk", "Run: ALTER SYSTEM SET max_slot_wal_keep_size = '8GB'; SELECT pg_reload_conf()")
	}
	return pass("max_slot_wal_keep_size is " + f.slotCap)
}

func collation(f postgresFacts, _ status.Status) finding {
	if slices.Contains([]string{"c", "posix", "c.utf-8", "c.utf8", "pg_unicode_fast"}, strings.ToLower(f.collation)) {
		return pass(f.collation + " sorts text by bytes, as ClickHouse does")
	}
	effect := "are not pushed down"
	if f.pgClickHouse != "" {
		effect = "can differ between the two paths"
	}
	return warn(f.collation+" sorts text unlike ClickHouse, so ORDER BY, min, max and < on text "+effect,
		"Sort text in an outer query, after aggregating, or create the database with LC_COLLATE 'C'.")
}

func pgClickHouse(f postgresFacts, _ status.Status) finding {
	const zone = "date functions ignore the session's time zone"
	switch major, minor := local.ParseVersion(f.pgClickHouse); {
	case f.pgClickHouse == "":
		return skip("it is not in this database")
	case major == 0 && minor < 10:
		return warn(f.pgClickHouse+" gives a wrong day of the week, and its "+zone, `Upgrade to 0.10 or later, or set pushdown.via = "bridge".`)
	default:
		return pass(f.pgClickHouse + "; its " + zone + ", so queries run in UTC")
	}
}

func (s *Subject) clockSkew(ctx context.Context) (finding, error) {
	facts, err := s.facts()
	if err != nil {
		return finding{}, err
	}
	clickHouse, err := skew(func(clock *time.Time) error { return s.Servers.CH.QueryRow(ctx, clockSQL).Scan(clock) })
	return judgeSkew(facts.skew, clickHouse), err
}

func judgeSkew(postgres, clickHouse time.Duration) finding {
	const remedy = "Turn on time synchronisation (NTP) on the machine that is off."
	detail := fmt.Sprintf("against this machine, Postgres is off by %s and ClickHouse by %s", postgres.Round(time.Second), clickHouse.Round(time.Second))
	switch spread := max(postgres, clickHouse, 0) - min(postgres, clickHouse, 0); {
	case spread >= harmfulSkew:
		return fail(detail+", enough to have a fresh feed refused", remedy)
	case spread >= noticeableSkew:
		return warn(detail+", which falsifies ages and lags", remedy)
	}
	return pass("the three clocks agree within " + noticeableSkew.String())
}
