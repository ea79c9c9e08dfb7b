package materialized

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

var (
	postgresZoneSQL   = db.PG("drivers/materialized.sql#zone")
	clickHouseZoneSQL = db.CH("drivers/materialized.sql#zone")
)

// checkZones refuses servers on which every time would be shifted: the engine reads a time as
// Postgres prints it, drops the offset, and takes the rest to be in ClickHouse's own zone.
func (d *Driver) checkZones(ctx context.Context) error {
	config := d.Servers.PGConfig()
	delete(config.RuntimeParams, "timezone") // as ClickHouse connects
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer db.ClosePG(conn)
	var zone, remedy string
	var utc bool
	if err := conn.QueryRow(ctx, postgresZoneSQL).Scan(&zone, &utc, &remedy); err != nil {
		return err
	} else if !utc {
		return fmt.Errorf("MaterializedPostgreSQL would shift every time, since Postgres gives it the zone %s. Use the builtin driver, or run: %s", zone, remedy)
	}
	if err := d.Servers.CH.QueryRow(ctx, clickHouseZoneSQL).Scan(&zone, &utc); err != nil || utc {
		return err
	}
	return fmt.Errorf("MaterializedPostgreSQL would shift every time, since ClickHouse's zone is %s. Set that server's timezone to UTC, or use the builtin driver", zone)
}
