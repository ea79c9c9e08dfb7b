package engine

import (
	"context"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/drivers"
	"github.com/citibike-tui/citibike-tui/engine/internal/drivers/api"
	"github.com/citibike-tui/citibike-tui/engine/internal/drivers/materialized"
	"github.com/citibike-tui/citibike-tui/engine/internal/factsync"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
)

// The values of mirror.driver.
const (
	driverBuiltin      = "builtin"
	driverExternal     = "external"
	driverMaterialized = "materialized_postgresql"
	driverPeerDB       = "peerdb"
	driverClickPipes   = "clickpipes"
)

// otherDriver is a mirror that another product carries.
type otherDriver interface {
	mirrorDriver
	Wanted(ctx context.Context) ([]mirror.Wanted, error)
}

// otherMirrorDriver is the driver for any mirror.driver but builtin.
func (e *Engine) otherMirrorDriver() otherDriver {
	c := &e.config.Mirror
	watched := drivers.Watched{Servers: e.db, Tables: c.tables()}
	switch c.Driver {
	case driverMaterialized:
		return &materialized.Driver{Servers: e.db, Tables: c.tables(), Address: c.MaterializedPostgreSQL.PostgresAddress, Changed: e.mirrorChanged}
	case driverPeerDB:
		return &drivers.Managed{Watched: watched, SlotName: c.Slot, API: api.PeerDB(c.PeerDB.URL, c.PeerDB.Password, c.PeerDB.Name)}
	case driverClickPipes:
		return &drivers.Managed{Watched: watched, SlotName: c.Slot, API: api.ClickPipes(api.Pipe(c.ClickPipes))}
	}
	return &drivers.External{Watched: watched, SlotName: c.Slot}
}

// wantedTables lists the tables that the mirror should carry, with the driver's own refusals.
func (e *Engine) wantedTables(ctx context.Context) ([]mirror.Wanted, error) {
	if other, ok := e.mirror.driver.(otherDriver); ok {
		return other.Wanted(ctx)
	}
	return e.mirror.builtin.Wanted(ctx)
}

// mirrored tells the panes where the driver keeps the pipeline's own tables.
func (e *Engine) mirrored() factsync.Mirrored {
	if e.config.Mirror.Driver == driverMaterialized {
		return factsync.Mirrored{Database: materialized.Database, Prefix: materialized.Stored(db.Schema, ""), Version: materialized.Version, Live: materialized.Live}
	}
	return factsync.Usual
}
