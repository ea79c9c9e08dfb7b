package tui

import (
	"context"

	"github.com/citibike-tui/citibike-tui/engine/status"
	"github.com/citibike-tui/citibike-tui/tui/internal/checks"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/pipeline"
	"github.com/citibike-tui/citibike-tui/tui/internal/query"
	"github.com/citibike-tui/citibike-tui/tui/internal/stations"
	"github.com/citibike-tui/citibike-tui/tui/internal/teardown"
	"github.com/citibike-tui/citibike-tui/tui/internal/walk"
)

// backend is all that the console asks of the engine. Each screen declares its own part.
type backend interface {
	Status(ctx context.Context) status.Status
	pipeline.Engine
	query.Engine
	stations.Engine
	checks.Engine
	teardown.Engine
	walk.Engine
}

// addScreens builds the screens that need the engine.
func (m *model) addScreens() {
	m.screens[keymap.Pipeline] = pipeline.New(m.ctx, m.kit, m.engine)
	m.screens[keymap.Query] = query.New(m.ctx, m.kit, m.engine)
	m.screens[keymap.Stations] = stations.New(m.ctx, m.kit, m.engine)
	m.screens[keymap.Checks] = checks.New(m.ctx, m.kit, m.engine)
	m.screens[keymap.Teardown] = teardown.New(m.ctx, m.kit, m.engine)
	m.walk = walk.New(m.ctx, m.kit, m.engine)
}
