package tui

import (
	"context"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/pipeline"
)

// backend is all that the console asks of the engine. Each screen declares its own part.
type backend interface {
	Status(ctx context.Context) status.Status
	pipeline.Engine
}

// addScreens builds the screens that need the engine.
func (m *model) addScreens() {
	m.screens[keymap.Pipeline] = pipeline.New(m.ctx, m.kit, m.engine)
}

func (m *model) guide() []string { return nil }
