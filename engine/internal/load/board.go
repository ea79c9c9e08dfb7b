package load

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	// RunningSQL is the statement behind [Running].
	RunningSQL  = db.PG("load/progress.sql#running")
	publishSQL  = db.PG("load/progress.sql#publish")
	withdrawSQL = db.PG("load/progress.sql#withdraw")
)

const (
	reportEvery  = 250 * time.Millisecond
	boardTimeout = 2 * time.Second
)

// Running lists the loads of all processes, oldest first.
func Running(ctx context.Context, s *db.Servers) ([]status.Load, error) {
	rows, _ := s.PG.Query(ctx, RunningSQL)
	return pgx.CollectRows(rows, pgx.RowTo[status.Load])
}

// broadcast shows progress to show and to other processes until ctx ends. A failure to publish is
// ignored: the load itself meets, and reports, whatever is wrong with the server.
func broadcast(ctx context.Context, s *db.Servers, progress func() status.Load, show func(status.Load)) {
	id := uuid.New()
	// A statement that ctx cut short could still arrive after the withdrawal.
	exec := func(sql string, args ...any) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), boardTimeout)
		defer cancel()
		_, _ = s.PG.Exec(ctx, sql, args...)
	}
	defer exec(withdrawSQL, id)
	for tick := time.Tick(reportEvery); ; {
		now := progress()
		exec(publishSQL, id, now)
		if show != nil {
			show(now)
		}
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}
