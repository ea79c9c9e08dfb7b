package engine

import (
	"context"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/pushdown"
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

type pushdownState struct{ link *pushdown.Link }

func (e *Engine) pushdownRoute(context.Context) control.Route {
	e.pushdown.link = &pushdown.Link{Servers: e.db, Copies: e.mirror.driver.Copies, Changed: e.mirror.changed}
	return unbuilt(status.RoutePushdown)
}
