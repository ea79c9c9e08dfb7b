package feed

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// The two views.
const (
	StationsView = "gbfs_stations_pull"
	StatusView   = "gbfs_pull"
)

var (
	readSQL    = db.CH("feed/views.sql#read")
	startSQL   = db.CH("feed/views.sql#start")
	stopSQL    = db.CH("feed/views.sql#stop")
	refreshSQL = db.CH("feed/views.sql#refresh")
	waitSQL    = db.CH("feed/views.sql#wait")
)

// view is a row of system.view_refreshes, which has no failed status: only exception tells.
type view struct {
	name   string
	status string // empty when the view does not exist
	attempt
	next int64
	// now is the server's clock, by which next is set.
	now time.Time
}

// attempt is the latest refresh. Times are Unix seconds, and 0 for none since the server started.
type attempt struct {
	exception        string
	ended, succeeded int64
	millis, rows     int64
}

func (v view) missing() bool    { return v.status == "" }
func (v view) stopped() bool    { return v.missing() || v.status == "Disabled" }
func (v view) refreshing() bool { return strings.HasPrefix(v.status, "Running") }

// waiting reports whether the view is between two refreshes.
func (v view) waiting() bool { return v.status == "Scheduled" }

// failed leaves out a refresh that a stop cut short.
func (v view) failed() bool { return v.exception != "" && !cancelled(v.exception) }

func (v view) took() time.Duration { return time.Duration(v.millis) * time.Millisecond }

// views holds the stations view and then the status view, the order in which they are started.
type views [2]view

func (vs views) stations() view { return vs[0] }
func (vs views) status() view   { return vs[1] }

func readViews(ctx context.Context, s *db.Servers) (views, error) {
	vs := views{{name: StationsView}, {name: StatusView}}
	rows, err := s.CH.Query(ctx, readSQL)
	if err != nil {
		return vs, err
	}
	defer rows.Close()
	for rows.Next() {
		var v view
		var now int64
		if err := rows.Scan(&v.name, &v.status, &v.exception, &v.ended, &v.succeeded, &v.next, &v.millis, &v.rows, &now); err != nil {
			return vs, err
		}
		v.now = time.UnixMilli(now)
		if v.name == StationsView {
			vs[0] = v
		} else {
			vs[1] = v
		}
	}
	return vs, rows.Err()
}

func command(ctx context.Context, s *db.Servers, statement, view string) error {
	if err := s.CH.Exec(ctx, db.RenderCH(statement, view)); err != nil {
		return fmt.Errorf("feed: view %s: %w", view, err)
	}
	return nil
}

// awaitRefresh returns when the view is not refreshing. The statement rethrows a failed refresh,
// which the next read of the view shows as well.
func awaitRefresh(ctx context.Context, s *db.Servers, view string) {
	_ = command(ctx, s, waitSQL, view)
}

func (v view) describe() status.View {
	out := status.View{Name: v.name, State: status.ViewOK, LastSuccess: db.UnixTime(v.succeeded), Seconds: v.took().Seconds(), Rows: v.rows}
	if v.failed() {
		out.State, out.Error, out.Rows = status.ViewFailed, explain(v.exception), 0
	}
	switch {
	case v.missing():
		out.State = status.ViewMissing
	case v.stopped():
		out.State = status.ViewStopped
	case v.refreshing():
		out.State = status.ViewRefreshing
	default:
		out.NextRefresh = db.UnixTime(v.next)
	}
	return out
}
