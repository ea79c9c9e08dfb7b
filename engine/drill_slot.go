package engine

import (
	"context"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var wasteWALSQL = db.PG("demo/waste_wal.sql")

// mostWastedMB keeps the demonstration from causing the harm that it shows.
const mostWastedMB = 256

// StrandDemoSlot, when on, stops the mirror and writes a little more WAL than thresholds.retained_wal,
// up to 256 MB, for its slot to retain. When off, it starts the mirror. It works only on the demo.
func (e *Engine) StrandDemoSlot(ctx context.Context, on bool) error {
	if err := e.drillable(); err != nil {
		return err
	}
	if !on {
		return e.Start(ctx, status.RouteMirror)
	}
	if err := e.Stop(ctx, status.RouteMirror); err != nil {
		return err
	}
	thresholdMB := int64(e.config.Thresholds.orDefaults(e.config).idleWAL / 1e6)
	_, err := e.db.PG.Exec(ctx, wasteWALSQL, min(thresholdMB+thresholdMB/8+1, mostWastedMB))
	return e.db.Explain(err)
}
