package feed

import (
	"context"
	"fmt"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/gbfs"
)

var (
	createSQL        = db.CH("feed/views.sql#create")
	modifyQuerySQL   = db.CH("feed/views.sql#modify_query")
	modifyRefreshSQL = db.CH("feed/views.sql#modify_refresh")
	stationsQuery    = pullQuery(StationsView)
	statusQuery      = pullQuery(StatusView)
)

func pullQuery(view string) string {
	return db.CH("feed/pull.sql#file") + "\n" + db.CH("feed/pull.sql#"+view) + "\n" + db.CH("feed/pull.sql#settings")
}

// The JSON fields that each query reads. The vehicles are GBFS 3.0's names for the bikes.
var (
	stationFields = []string{"station_id", "name", "short_name", "lat", "lon", "capacity", "region_id"}
	statusFields  = []string{
		"station_id", "last_reported", "num_bikes_available", "num_vehicles_available", "num_ebikes_available",
		"num_docks_available", "num_bikes_disabled", "num_vehicles_disabled", "num_docks_disabled",
		"is_installed", "is_renting", "is_returning",
	}
)

// noPatterns keeps url() from expanding one address into many.
var noPatterns = strings.NewReplacer("{", "%7B", "}", "%7D", "|", "%7C", "*", "%2A")

// definition fills the templates in clickhouse/feed.
type definition struct {
	Name, Table string
	Seconds     int64
	Append      bool
	URL         string
	Fields      []string
	MaxBytes    int
	Query       string
}

// define runs one of the statements that create or alter a view.
func (f *Feed) define(ctx context.Context, statement, view string, files gbfs.Files) error {
	d := definition{Name: view, Table: "gbfs_stations", URL: files.Stations, Fields: stationFields, Query: stationsQuery}
	every := f.options.StationsEvery
	if view == StatusView {
		d = definition{Name: view, Table: "gbfs_status", URL: files.Status, Fields: statusFields, Query: statusQuery, Append: true}
		every = f.options.StatusEvery
	}
	d.Seconds, d.URL, d.MaxBytes = int64(every.Seconds()), noPatterns.Replace(d.URL), gbfs.MaxFileBytes
	d.Query = db.RenderCH(d.Query, d)
	if err := f.servers.CH.Exec(ctx, db.RenderCH(statement, d)); err != nil {
		return fmt.Errorf("feed: define view %s: %w", view, err)
	}
	return nil
}
