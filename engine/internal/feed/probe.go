package feed

import (
	"context"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/gbfs"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	newestSQL  = db.CH("feed/views.sql#newest")
	leftOutSQL = db.CH("feed/views.sql#left_out")
)

// ProbeSQL lists the statements behind [Feed.Probe].
var ProbeSQL = []string{readSQL, newestSQL}

// Views describes gbfs_pull and then gbfs_stations_pull, in any deployment.
func Views(ctx context.Context, s *db.Servers) ([]status.View, error) {
	vs, err := readViews(ctx, s)
	return []status.View{vs.status().describe(), vs.stations().describe()}, err
}

// Probe fills the pane. Rows left out are counted only in our own deployment, whose tables record them.
func (f *Feed) Probe(ctx context.Context, ours bool) (status.Feed, error) {
	s := f.servers
	out := status.Feed{Recorded: f.options.Folder != ""}
	var err error
	if out.Views, err = Views(ctx, s); err != nil {
		return out, err
	}
	var newest, now int64
	if err := s.CH.QueryRow(ctx, newestSQL).Scan(&newest, &now); err != nil {
		return out, err
	}
	if out.Newest = db.UnixTime(newest); newest != 0 {
		out.AgeSeconds = float64(max(0, now-newest))
	}
	if !ours {
		return out, nil
	}
	if f.options.Demo {
		// The pane is about ClickHouse, and stays live while Postgres is down.
		frame := gbfs.Live
		_ = s.PG.QueryRow(ctx, stateSQL).Scan(&frame, &out.Stalled)
		out.PlayingHistory = frame != gbfs.Live && out.Views[0].State != status.ViewStopped
	}
	err = s.CH.QueryRow(ctx, leftOutSQL, db.CHNumber("newest", newest)).Scan(&out.Views[1].LeftOut, &out.Views[0].LeftOut)
	return out, err
}
