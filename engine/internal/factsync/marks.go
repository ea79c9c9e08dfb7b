package factsync

import (
	"context"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	markSQL       = db.PG("sync/marks.sql#mark")
	lateSQL       = db.PG("sync/marks.sql#late")
	landingSQL    = db.CH("sync/marks.sql#landing")
	backlogSQL    = db.CH("sync/marks.sql#backlog")
	outOfOrderSQL = db.CH("sync/marks.sql#out_of_order")
	mirrorSQL     = db.CH("sync/marks.sql#mirror")
)

// MarksSQL lists the statements behind [Marks].
func MarksSQL(m Mirrored) []string {
	return []string{landingSQL, markSQL, db.RenderCH(mirrorSQL, m), backlogSQL}
}

// Marks reads the newest snapshot at each hop. Its cost does not grow with the tables. Late
// snapshots are counted only in our own deployment, whose landing table flags them.
func Marks(ctx context.Context, s *db.Servers, m Mirrored, ours bool) (status.Marks, error) {
	// The hops are read against the flow, so that none can seem to be ahead of the one that feeds it.
	var mirror, landing int64
	if err := s.CH.QueryRow(ctx, db.RenderCH(mirrorSQL, m)).Scan(&mirror); err != nil && db.Classify(err) != db.Missing {
		return status.Marks{}, err
	}
	var mark *time.Time
	if err := s.PG.QueryRow(ctx, markSQL).Scan(&mark); err != nil {
		return status.Marks{}, err
	}
	if err := s.CH.QueryRow(ctx, landingSQL).Scan(&landing); err != nil {
		return status.Marks{}, err
	}
	postgres := unix(mark)
	marks := status.Marks{Landing: db.UnixTime(landing), Postgres: db.UnixTime(postgres), Mirror: db.UnixTime(mirror)}
	if mirror != 0 {
		marks.MirrorBacklogSeconds = float64(max(0, postgres-mirror))
	}
	if landing > postgres {
		var oldest int64
		if err := s.CH.QueryRow(ctx, backlogSQL, db.CHNumber("mark", postgres)).Scan(&marks.SyncBacklogRows, &oldest); err != nil {
			return status.Marks{}, err
		}
		if mark == nil {
			postgres = oldest
		}
		marks.SyncBacklogSeconds = float64(landing - postgres)
	}
	var err error
	if ours {
		marks.LateSnapshots, err = countLate(ctx, s, mark)
	}
	return marks, err
}

func countLate(ctx context.Context, s *db.Servers, mark *time.Time) (late int64, err error) {
	var outOfOrder []time.Time
	if err := s.CH.QueryRow(ctx, outOfOrderSQL).Scan(&outOfOrder); err != nil || len(outOfOrder) == 0 {
		return 0, err
	}
	err = s.PG.QueryRow(ctx, lateSQL, outOfOrder, mark).Scan(&late)
	return late, err
}
