package pipeline

import (
	"slices"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// path is what the console says about a route.
type path struct {
	number            int
	short, long, unit string
	meaning           string
	// stopped says what a stop leads to.
	stopped string
}

var paths = map[string]path{
	status.RouteFeed: {
		1, "GBFS → CH", "GBFS → ClickHouse", "rows",
		"ClickHouse fetches the feed with url() inside two refreshable materialized views, and lands it in gbfs_status and gbfs_stations.",
		"What the publisher serves meanwhile is missed for good.",
	},
	status.RouteSync: {
		2, "CH → PG", "ClickHouse → Postgres", "rows",
		"Each tick stages what has landed and merges it in one transaction: changed stations first, then whole snapshots past the high-water mark.",
		"The next start closes the gap.",
	},
	status.RouteTrips: {
		3, "PG → PG", "status → simulated trips", "simulated",
		"The feed has no trips, so these are simulated: each bike that a station loses becomes a row of sim_trips, and a model picks where it went and how long it took.",
		"The next start closes the gap.",
	},
	status.RouteMirror: {
		4, "PG → CH", "Postgres → ClickHouse", "rows",
		"Logical replication streams every change from Postgres into ReplacingMergeTree tables. The slot is confirmed only for what ClickHouse has on disk.",
		"Its slot stays and retains WAL.",
	},
	status.RoutePushdown: {
		5, "PG asks CH", "Postgres asks ClickHouse", "rows",
		"Foreign tables in ny_citibike_ch let Postgres hand joins and aggregates to ClickHouse. This route moves queries and stores nothing; search_path decides who answers.",
		"Queries run in Postgres alone.",
	},
}

func (p path) remedy(k ui.Kit) string {
	return "A failing route shows its cause above, and is tried again by itself. To start or stop it, " + k.Keys.Press(keymap.ToggleRoute) +
		"; a stopped route stays stopped through any restart. While it is stopped: " + p.stopped
}

// unattended says whether a route goes on once this program has quit or its laptop is closed.
func unattended(route string, s status.Status) string {
	const lead = "With this program closed: "
	embedded := slices.ContainsFunc(s.Servers, func(s status.Server) bool { return s.Embedded })
	cron := s.Store.Scheduler == "pg_cron"
	switch {
	case embedded:
		return lead + "the embedded servers stop with the process that owns them, and so does this route."
	case route == status.RouteFeed:
		return lead + "it goes on in ClickHouse, unless the feed is the demo or a recording."
	case route == status.RouteMirror && s.Store.Driver != "builtin":
		return lead + "it goes on, since " + s.Store.Driver + " runs it."
	case route == status.RouteMirror:
		return lead + "it stops, and its slot retains WAL until an engine runs again."
	case route == status.RoutePushdown:
		return lead + "it goes on through pg_clickhouse, but not through the bridge."
	case cron && route == status.RouteSync:
		return lead + "pg_cron goes on running it, but it gets rows only through pg_clickhouse: the bridge stops with the engine."
	case cron:
		return lead + "pg_cron goes on running it."
	}
	return lead + "it stops, and closes the gap when an engine runs again."
}
