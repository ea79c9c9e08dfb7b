package query_test

import (
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// suiteCase is a query, and what must be seen of it through route 5.
type suiteCase struct {
	// sql is empty for a preset, which the case is named after.
	sql     string
	verdict status.Verdict
	// crossed is a local query for the rows that cross. Empty means the rows of the answer.
	crossed string
	// says lists phrases of the ClickHouse text, the cause and the fix.
	says []string
	// fails is a phrase of the error.
	fails string
}

const (
	everyStatus = "SELECT count(*) FROM station_status"
	everyTrip   = "SELECT count(*) FROM sim_trips"
)

// suite leaves out the presets of which there is no more to say than that they are pushed.
var suite = map[string]suiteCase{
	"fleet-by-hour":       {verdict: status.Pushed, says: []string{"toHour", "GROUP BY"}},
	"busiest-stations":    {verdict: status.Pushed, says: []string{"JOIN", "LIMIT 20"}},
	"empty-and-full":      {verdict: status.Pushed, says: []string{"JOIN"}},
	"trips-by-hour":       {verdict: status.Pushed, says: []string{"America/New_York"}},
	"busiest-routes":      {verdict: status.Pushed, says: []string{"JOIN", "LIMIT 10"}},
	"geom-fails-remotely": {fails: "leaves geom out"},
	"nearest-stations":    {verdict: status.Local, crossed: "SELECT 0"},
	"counter-example": {
		verdict: status.Dragged, crossed: everyStatus,
		says: []string{"ny_citibike.stations is local, so the join ran in Postgres", "Write stations without its schema"},
	},
	"status by hour": {
		sql:     "SELECT extract(hour FROM polled_at), count(*), round(avg(num_bikes_available), 1) FROM station_status GROUP BY 1 ORDER BY 1",
		verdict: status.Pushed, says: []string{"toHour", "GROUP BY"},
	},
	"the counter-example with its fix": {sql: strings.ReplaceAll(preset("counter-example").SQL, "ny_citibike.", ""), verdict: status.Pushed},
	"a filter alone":                   {sql: "SELECT status_id, polled_at FROM station_status WHERE station_key = 7 ORDER BY 1 LIMIT 5", verdict: status.Pushed},
	"the last years":                   {sql: "SELECT count(*) FROM sim_trips WHERE started_at > now() - interval '20000 days'", verdict: status.Pushed},
	"two aggregates combined": {
		sql:     "SELECT max(n) FROM (SELECT count(*) AS n FROM station_status UNION ALL SELECT count(*) FROM sim_trips) u",
		verdict: status.Partial, crossed: "SELECT 2", says: []string{"aggregated again"},
	},
	"a filter that stays": {
		sql:     "SELECT count(*) FROM station_status WHERE random() < 2",
		verdict: status.Dragged, crossed: everyStatus, says: []string{"the filter (random()", "immutable"},
	},
	"a window over every row": {
		sql:     "SELECT max(gap) FROM (SELECT meters - lag(meters) OVER (PARTITION BY quote_ident(member_casual) ORDER BY trip_id) AS gap FROM sim_trips) t",
		verdict: status.Dragged, crossed: everyTrip, says: []string{"window function", "Aggregate first"},
	},
}

func preset(name string) status.Preset {
	for _, preset := range engine.Presets() {
		if preset.Name == name {
			return preset
		}
	}
	return status.Preset{}
}

// TestSuite holds for both transports, on one ClickHouse or on shards.
func TestSuite(t *testing.T) {
	e, cases := suiteEngine(t), maps.Clone(suite)
	for _, p := range engine.Presets() {
		if _, listed := cases[p.Name]; !listed {
			cases[p.Name] = suiteCase{verdict: status.Pushed}
		}
		if said := strings.Contains(strings.ToLower(p.About), "simulated"); said != p.Simulated {
			t.Errorf("%s: marked as simulated %v, and described so %v", p.Name, p.Simulated, said)
		}
	}
	for name, c := range cases {
		if c.sql == "" {
			c.sql = preset(name).SQL
		}
		t.Run(name, func(t *testing.T) { c.check(t, e) })
	}
}

func (c suiteCase) check(t *testing.T, e *engine.Engine) {
	if c.fails != "" {
		fails(t, e, engine.Query{SQL: c.sql}, c.fails)
		run(t, e, onLocal(c.sql))
		return
	}
	both, err := e.Compare(t.Context(), engine.Query{SQL: c.sql})
	testbed.Must(t, err)
	remote := both.Remote
	t.Logf("%s via %q. %s\n%s", remote.Verdict, remote.Transport, remote.Cause, strings.Join(remote.Plan, "\n"))
	testbed.Must(t, testbed.Equal([2]status.Verdict{remote.Verdict, both.Local.Verdict}, [2]status.Verdict{c.verdict, status.Local}))
	testbed.Must(t, testbed.Equal(remote.Simulated, strings.Contains(c.sql, "sim_trips")))
	testbed.Must(t, testbed.Equal(fmt.Sprint(remote.Columns), fmt.Sprint(both.Local.Columns)))
	agrees := both.Agreement == status.Match || c.verdict == status.Local || (remote.Transport == "pg_clickhouse" && sameButForHalves(remote, both.Local))
	if len(remote.Rows) == 0 || !agrees {
		t.Errorf("%d rows, %s: %s", len(remote.Rows), both.Agreement, both.Detail)
	}
	if remote.Transport == "bridge" { // which is exact to the digit, and in order
		testbed.Must(t, testbed.Equal(asCSV(t, remote), asCSV(t, both.Local)))
	}
	for _, phrase := range c.says {
		wantPhrase(t, fmt.Sprint(remote.RemoteSQL, remote.Cause, remote.Fix), phrase)
	}
	want := fmt.Sprint(len(remote.Rows))
	if c.crossed != "" {
		want = value(t, e, c.crossed)
	}
	crossed, err := e.RowsCrossed(t.Context(), remote)
	testbed.Must(t, err)
	testbed.Must(t, testbed.Equal(fmt.Sprint(crossed), want))
}

// sameButForHalves allows what pg_clickhouse does with round: it sends the call as it is, and ClickHouse
// takes a half to the even digit, where Postgres takes it away from zero.
func sameButForHalves(remote, local status.Result) bool {
	return slices.EqualFunc(remote.Rows, local.Rows, func(a, b []*string) bool {
		return slices.EqualFunc(a, b, func(got, want *string) bool {
			if got == nil || want == nil {
				return got == want
			}
			_, decimals, _ := strings.Cut(*want, ".")
			x, xErr := strconv.ParseFloat(*got, 64)
			y, yErr := strconv.ParseFloat(*want, 64)
			if decimals == "" || xErr != nil || yErr != nil {
				return *got == *want
			}
			x, y = math.Round(x*math.Pow10(len(decimals))), math.Round(y*math.Pow10(len(decimals)))
			return x == y || (x == y-1 && math.Mod(x, 2) == 0)
		})
	})
}

func asCSV(t *testing.T, result status.Result) string {
	var text strings.Builder
	testbed.Must(t, engine.WriteResult(&text, result, "csv"))
	return text.String()
}

// suiteEngine opens the test servers, or the scratch servers that the environment names. On those it
// leaves its tables, for the next run, and no slot.
func suiteEngine(t *testing.T) *engine.Engine {
	at := db.Endpoints{
		Postgres: os.Getenv("CITIBIKE_TEST_POSTGRES_URL"), ClickHouse: os.Getenv("CITIBIKE_TEST_CLICKHOUSE_URL"),
		ClickHouseHTTP: os.Getenv("CITIBIKE_TEST_CLICKHOUSE_HTTP_URL"),
	}
	if at.Postgres+at.ClickHouse == "" {
		at = testbed.Fresh(t).Endpoints
	} else if at.Postgres == "" || at.ClickHouse == "" {
		t.Fatal("set both CITIBIKE_TEST_POSTGRES_URL and CITIBIKE_TEST_CLICKHOUSE_URL")
	}
	servers, err := db.Open(at)
	testbed.Must(t, err)
	defer servers.Close()
	var stations, foreign int
	if testbed.PG[bool](t, servers, "SELECT to_regclass('ny_citibike.stations') IS NOT NULL") {
		const countSQL = "SELECT count(*), count(*) FILTER (WHERE station_id <> 'id' || station_key) FROM ny_citibike.stations"
		testbed.Must(t, servers.PG.QueryRow(t.Context(), countSQL).Scan(&stations, &foreign))
	}
	if foreign > 0 {
		t.Fatal("this database holds a deployment, which the suite would tear down. Name an empty one")
	}
	e := open(t, at)
	if stations == 0 {
		_, err = servers.PG.Exec(t.Context(), rowsSQL)
		testbed.Must(t, err)
	}
	t.Cleanup(func() { testbed.Must(t, e.Teardown(context.WithoutCancel(t.Context()), engine.TeardownOptions{})) })
	run(t, e, engine.Query{SQL: "SELECT 1"}) // from here on, this process runs the two routes
	testbed.Eventually(t, "routes 4 and 5", func() error { return e.Start(t.Context(), status.RouteMirror, status.RoutePushdown) })
	return e
}
