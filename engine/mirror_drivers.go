package engine

import (
	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

type unavailableDriver struct{ *mirror.Mirror }

func (unavailableDriver) Route() control.Route {
	return control.Route{Name: status.RouteMirror, Unavailable: "This build has only the builtin driver. Set mirror.driver to builtin."}
}

// otherMirrorDriver is the driver for any mirror.driver but builtin.
func (e *Engine) otherMirrorDriver() mirrorDriver {
	return unavailableDriver{&mirror.Mirror{Servers: e.db}}
}
