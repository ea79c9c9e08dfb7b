package engine

import (
	"context"

	"github.com/citibike-tui/citibike-tui/engine/internal/load"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func (e *Engine) loadsProbe() probe[[]status.Load] {
	return probe[[]status.Load]{sql: []string{load.RunningSQL}, read: func(ctx context.Context) ([]status.Load, error) {
		if !e.ours() {
			return []status.Load{}, nil
		}
		return load.Running(ctx, e.db)
	}}
}
