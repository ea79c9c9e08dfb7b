package mirror

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
)

// ledger is the session's state as of its checkpoint. It shares nothing that the session will change.
func (s *session) ledger() sink.Ledger {
	ledger := sink.Ledger{LagSeconds: s.lag, Copies: map[string]sink.Copy{}, Reports: map[string]sink.Report{}}
	if s.stream != nil {
		ledger.Publication, ledger.Checkpoint = s.publication, s.checkpoint
	}
	for name, t := range s.tables {
		report := t.report
		if t.live != nil {
			ledger.Copies[name] = t.live.Copy
			if report.Copying == "" && !report.Stopped { // abandoned since the last review
				report.Copying = t.live.Stale
			}
		}
		ledger.Reports[name] = report
	}
	s.say(remark(ledger))
	return ledger
}

// say passes on only a new remark. Each is a write to Postgres, whose WAL would move the ledger again.
func (s *session) say(remark string) {
	if remark != s.remark {
		s.remark = remark
		s.run.Note(remark)
	}
}

// remark is the few words beside the route's state.
func remark(ledger sink.Ledger) string {
	var remarks []string
	for _, t := range tableStates(ledger) {
		switch report := ledger.Reports[t.Name]; {
		case report.Stopped:
			remarks = append(remarks, t.Name+" is stopped")
		case report.Copied > 0:
			remarks = append(remarks, fmt.Sprintf("copying %s, %.0f%%", t.Name, 100*report.Copied))
		}
	}
	return strings.Join(remarks, "; ")
}

// print finishes a block's conversion. A value that Postgres can no longer read
// has lost its type since, so the table has changed.
func (s *session) print(ctx context.Context, t *target) error {
	t.Clamped += t.block.Clamped()
	if !t.block.NeedsPrinting() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout())
	defer cancel()
	conn, err := s.valueConn(ctx)
	if err != nil {
		return err
	}
	err = t.block.Print(ctx, conn.PgConn())
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok && refused.SeverityUnlocalized == "ERROR" {
		s.abandon(t, "a column's type was altered")
		return nil
	}
	return err
}
