package feed

import (
	"context"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/pace"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	epochSQL       = db.CH("feed/views.sql#epoch")
	hasStationsSQL = db.CH("feed/views.sql#has_stations")
)

// Start implements [control.Switch]. No snapshot lands until the first station refresh has ended,
// so under either scheduler the first sync finds the stations, and writes each of them once.
func (f *Feed) Start(ctx context.Context) error {
	views, err := readViews(ctx, f.servers)
	if err != nil {
		return err
	}
	if err := f.startView(ctx, views.stations()); err != nil {
		return err
	}
	if err := f.awaitFirstStations(ctx); err != nil {
		return err
	}
	return f.startView(ctx, views.status())
}

func (f *Feed) startView(ctx context.Context, v view) error {
	if v.missing() {
		files, err := f.addresses(ctx, v.name)
		if err != nil {
			return err
		}
		if err := f.define(ctx, createSQL, v.name, files); err != nil {
			return err
		}
	}
	// The old failure would otherwise stand until the next refresh, up to an hour away.
	if v.exception != "" {
		if err := command(ctx, f.servers, refreshSQL, v.name); err != nil {
			return err
		}
	}
	return command(ctx, f.servers, startSQL, v.name)
}

func (f *Feed) awaitFirstStations(ctx context.Context) error {
	var listed uint8
	if err := f.servers.CH.QueryRow(ctx, hasStationsSQL).Scan(&listed); err != nil || listed == 1 {
		return err
	}
	for {
		awaitRefresh(ctx, f.servers, StationsView)
		views, err := readViews(ctx, f.servers)
		if v := views.stations(); err != nil || v.stopped() || (v.ended != 0 && !v.refreshing()) {
			return err
		}
		if err := pace.Sleep(ctx, soon); err != nil {
			return err
		}
	}
}

// Stop implements [control.Switch].
func (f *Feed) Stop(ctx context.Context) error {
	if err := f.each(ctx, stopSQL); err != nil {
		return err
	}
	// A refresh that is under way takes a moment to be cancelled.
	for {
		views, err := readViews(ctx, f.servers)
		if err != nil || (views.stations().stopped() && views.status().stopped()) {
			return err
		}
		if err := pace.Sleep(ctx, soon); err != nil {
			return err
		}
	}
}

// RunNow implements [control.Switch].
func (f *Feed) RunNow(ctx context.Context) error { return f.each(ctx, refreshSQL) }

// each runs a statement on the views that exist.
func (f *Feed) each(ctx context.Context, statement string) error {
	views, err := readViews(ctx, f.servers)
	for _, v := range views {
		if err == nil && !v.missing() {
			err = command(ctx, f.servers, statement, v.name)
		}
	}
	return err
}

// Observe implements [control.Switch].
func (f *Feed) Observe(ctx context.Context) (control.Observed, error) {
	views, err := readViews(ctx, f.servers)
	if err != nil {
		return control.Observed{}, err
	}
	seen := judge(views)
	// Read last: views that a restart has stopped must never be paired with the epoch before it.
	seen.Epoch, err = Epoch(ctx, f.servers)
	return seen, err
}

// Epoch changes each time that ClickHouse starts.
func Epoch(ctx context.Context, s *db.Servers) (epoch string, err error) {
	err = s.CH.QueryRow(ctx, epochSQL).Scan(&epoch)
	return epoch, err
}

// judge gives the route the state of the view that is worse off.
func judge(vs views) control.Observed {
	seen := control.Observed{State: status.Running}
	if v := vs.status(); v.succeeded != 0 {
		seen.Recent, seen.LastRun, seen.Took = []int64{v.rows}, db.UnixTime(v.succeeded), v.took()
	}
	for _, v := range vs {
		switch {
		case v.missing():
			seen.State, seen.Dropped, seen.Detail = status.Stopped, true, v.name+" does not exist"
		case v.stopped():
			seen.State, seen.Detail = status.Stopped, v.name+" is stopped"
		case seen.State == status.Stopped:
		case v.failed():
			seen.State, seen.Error = status.Failing, v.name+": "+explain(v.exception)
		case v.succeeded == 0 && seen.State == status.Running:
			seen.State = status.Starting
		}
	}
	if vs.stations().stopped() && vs.status().stopped() && !seen.Dropped {
		seen.Detail = "both views are stopped"
	}
	if seen.State == status.Stopped {
		seen.Error = ""
	}
	return seen
}
