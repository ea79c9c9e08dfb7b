package engine

import (
	"context"

	"github.com/citibike-tui/citibike-tui/engine/internal/checks"
	"github.com/citibike-tui/citibike-tui/engine/internal/schema"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// Checks tests what the pipeline needs of its servers, and gives a remedy for each thing that is
// missing. Where nothing else runs route 5, it is run here in order to be tried.
func (e *Engine) Checks(ctx context.Context) []status.Check {
	if e.ours() && e.options.Role != Serve {
		starting, cancel := context.WithTimeout(ctx, 3*probeTimeout)
		_, _ = e.need(starting, status.RoutePushdown) // the checks report what went wrong
		cancel()
	}
	return checks.Run(ctx, checks.Subject{
		Servers: e.db, Status: e.Status(ctx), Built: e.kind != schema.Empty, Copies: e.mirror.driver.Copies, QueryLogin: e.runner().Login,
		Wanted:    e.wantedTables,
		OutOfStep: e.pushdown.OutOfStep,
	})
}
