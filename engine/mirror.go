package engine

import (
	"context"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// MirrorConfig is the [mirror] section.
type MirrorConfig struct {
	Driver   string   `toml:"driver"`
	Tables   []string `toml:"tables"`
	Interval Duration `toml:"interval"`
}

func defaultMirrorConfig() MirrorConfig {
	return MirrorConfig{Driver: "builtin", Interval: Duration(100 * time.Millisecond)}
}

func (c *MirrorConfig) validate() error {
	return oneOf("mirror.driver", &c.Driver, "builtin", "materialized_postgresql", "peerdb", "clickpipes", "external")
}

type mirrorState struct{}

func (e *Engine) mirrorRoute() control.Route        { return unbuilt(status.RouteMirror) }
func (e *Engine) slotsProbe() probe[status.Slots]   { return unbuiltProbe[status.Slots]() }
func (e *Engine) mirrorProbe() probe[status.Mirror] { return unbuiltProbe[status.Mirror]() }

// awaitMirror returns when ClickHouse has all that is committed now. It rides out a server's restart.
func (e *Engine) awaitMirror(context.Context) error { return errUnbuilt }
