package engine

import (
	"context"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// PushdownConfig is the [pushdown] section.
type PushdownConfig struct {
	Via string `toml:"via"`
}

func defaultPushdownConfig() PushdownConfig { return PushdownConfig{Via: "auto"} }

func (c *PushdownConfig) validate() error {
	return oneOf("pushdown.via", &c.Via, "auto", "pg_clickhouse", "bridge")
}

type pushdownState struct{}

func (e *Engine) pushdownRoute(context.Context) control.Route { return unbuilt(status.RoutePushdown) }
