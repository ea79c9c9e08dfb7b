package factsync

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	statisticsSQL   = db.PG("sync/churn.sql#statistics")
	rateSQL         = db.PG("sync/churn.sql#rate")
	mostChangedSQL  = db.PG("sync/churn.sql#most_changed")
	versionLogSQL   = db.PG("sync/churn.sql#versions")
	setRewritingSQL = db.PG("sync/churn.sql#set_rewriting")
	versionsSQL     = db.CH("sync/churn.sql#versions")
	partsSQL        = db.CH("sync/churn.sql#parts")
	mergeNowSQL     = db.CH("sync/churn.sql#merge")
)

// ChurnSQL lists the statements behind [Churn].
func ChurnSQL(m Mirrored) []string {
	return []string{db.RenderCH(versionsSQL, m), db.RenderCH(partsSQL, m), statisticsSQL, rateSQL, mostChangedSQL}
}

// Churn measures the rewrites of stations. Only our own deployment has the log of versions. The
// ClickHouse figures are 0 until the mirror has made its copy.
func Churn(ctx context.Context, s *db.Servers, m Mirrored, ours bool) (status.Churn, error) {
	c := status.Churn{Logged: ours}
	if err := s.CH.QueryRow(ctx, db.RenderCH(versionsSQL, m)).Scan(&c.Versions, &c.Stations); err != nil && db.Classify(err) != db.Missing {
		return c, err
	}
	if err := s.CH.QueryRow(ctx, db.RenderCH(partsSQL, m)).Scan(&c.Parts); err != nil {
		return c, err
	}
	if err := s.PG.QueryRow(ctx, statisticsSQL).Scan(&c.Updates, &c.DeadTuples); err != nil || !ours {
		return c, err
	}
	err := s.PG.QueryRow(ctx, rateSQL).Scan(&c.LastHour, &c.Needless, &c.PerMinute, &c.Rewriting)
	if err != nil {
		return c, err
	}
	rows, _ := s.PG.Query(ctx, mostChangedSQL)
	c.MostChanged, err = pgx.CollectRows(rows, pgx.RowToStructByPos[status.Changed])
	return c, err
}

// Versions returns a station's latest rewrites from the log, newest first.
func Versions(ctx context.Context, s *db.Servers, stationKey int64) ([]status.StationVersion, error) {
	rows, _ := s.PG.Query(ctx, versionLogSQL, stationKey)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[status.StationVersion])
}

// MergeNow collapses the row versions of stations in ClickHouse, on every node.
func MergeNow(ctx context.Context, s *db.Servers) error {
	nodes, err := s.Nodes(ctx)
	for _, node := range nodes {
		if err == nil {
			err = node.CH.Exec(ctx, mergeNowSQL)
		}
	}
	return err
}

// SetRewriting makes every sync rewrite every station, changed or not, or ends that.
func SetRewriting(ctx context.Context, s *db.Servers, on bool) error {
	_, err := s.PG.Exec(ctx, setRewritingSQL, on)
	return err
}
