package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/wal"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

const rivalDatabase = "rival"

// startRival has MaterializedPostgreSQL, with its default settings, replicate one table of ny_citibike.
func startRival(b *testing.B, bed *testbed.Bed, table string) (stop func()) {
	bed.Exec(b, "ALTER TABLE "+db.PGIdent(db.Schema, table)+" REPLICA IDENTITY DEFAULT") // it reads no other kind
	pg := bed.PGConfig()
	ctx := clickhouse.Context(b.Context(), clickhouse.WithSettings(clickhouse.Settings{"allow_experimental_database_materialized_postgresql": 1}))
	testbed.Must(b, bed.CH.Exec(ctx, fmt.Sprintf(`CREATE DATABASE %s ENGINE = MaterializedPostgreSQL(%s, %s, %s, %s)
		SETTINGS materialized_postgresql_schema = 'ny_citibike', materialized_postgresql_tables_list = %s`, rivalDatabase,
		db.CHLiteral(bed.PGAddress()), db.CHLiteral(pg.Database), db.CHLiteral(pg.User), db.CHLiteral(pg.Password), db.CHLiteral(table))))
	return func() { bed.ExecCH(b, "DROP DATABASE "+rivalDatabase+" SYNC") }
}

// awaitRows returns when a table's parts hold so many rows. Counting parts costs both mirrors the same, and little.
func awaitRows(b *testing.B, bed *testbed.Bed, database, table string, rows int, every time.Duration) {
	deadline := time.Now().Add(20 * time.Minute)
	for partsTotal(b, bed, "rows", database, table) < float64(rows) {
		if time.Now().After(deadline) {
			b.Fatalf("%s.%s never reached %d rows", database, table, rows)
		}
		time.Sleep(every)
	}
}

func partsTotal(b *testing.B, bed *testbed.Bed, column, database, table string) float64 {
	return testbed.CH[float64](b, bed.Servers,
		"SELECT toFloat64(sum("+column+")) FROM system.parts WHERE active AND database = ? AND table = ?", database, table)
}

// discardStream calls write, and then times a consumer that reads that transaction and throws it
// away. It reads the same Unix socket through plain pgx, with the mirror's options.
func discardStream(b *testing.B, bed *testbed.Bed, write func()) time.Duration {
	ctx := b.Context()
	conn, err := wal.Connect(ctx, &bed.PGConfig().Config)
	testbed.Must(b, err)
	defer conn.Close(ctx)
	slot := fmt.Sprint("discard_", conn.PID())
	_, err = pglogrepl.CreateReplicationSlot(ctx, conn, slot, "pgoutput", pglogrepl.CreateReplicationSlotOptions{Temporary: true})
	testbed.Must(b, err)
	testbed.Must(b, pglogrepl.StartReplication(ctx, conn, slot, 0, pglogrepl.StartReplicationOptions{
		PluginArgs: []string{"proto_version '1'", "binary 'true'", "publication_names '" + db.Publication + "'"},
	}))
	write()
	return timed(func() {
		testbed.Must(b, pglogrepl.SendStandbyStatusUpdate(ctx, conn, pglogrepl.StandbyStatusUpdate{}))
		for {
			message, err := conn.Frontend().Receive()
			if err != nil {
				b.Fatal(err)
			}
			if data, ok := message.(*pgproto3.CopyData); ok && data.Data[0] == 'w' && data.Data[25] == 'C' {
				return
			}
		}
	})
}
