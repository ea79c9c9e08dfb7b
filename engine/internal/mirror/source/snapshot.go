package source

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"runtime"
	"strings"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/wal"
)

var (
	beginSQL  = db.PG("mirror/copy.sql#begin")
	exportSQL = db.PG("mirror/copy.sql#export")
)

// TemporarySlotPrefix starts the name of a slot that exists only to give a snapshot.
const TemporarySlotPrefix = "ny_citibike_snapshot_"

// socketBuffer lets one read take all that Postgres has sent. pgx alone reads 8 kB at a time.
const socketBuffer = 256 << 10

// sessionSettings make a value print the same on every connection, whatever
// the server's defaults, and keep those defaults from cutting a long copy short.
var sessionSettings = map[string]string{
	"client_encoding": "UTF8", "DateStyle": "ISO", "IntervalStyle": "postgres",
	"extra_float_digits": "3", "bytea_output": "hex", "search_path": "pg_catalog",
	"row_security": "off", "jit": "off", "max_parallel_workers_per_gather": "0",
	"statement_timeout": "0", "idle_in_transaction_session_timeout": "0", "idle_session_timeout": "0",
}

// Config gives the settings of every connection that reads mirrored values.
func Config(s *db.Servers) *pgx.ConnConfig {
	config := s.PGConfig()
	maps.Copy(config.RuntimeParams, sessionSettings)
	return config
}

// Snapshot is a few connections that all see the database at one moment.
type Snapshot struct {
	// LSN parts the commits that the snapshot sees from the later ones.
	// It is 0 for a snapshot that no slot gave.
	LSN   wal.LSN
	conns []*pgx.Conn
}

// CreateSlot creates the mirror's slot, and returns the snapshot at its start.
func CreateSlot(ctx context.Context, s *db.Servers) (*Snapshot, error) {
	return slotSnapshot(ctx, s, db.Slot, false)
}

// ExactSnapshot takes a snapshot with a known place in the stream. It needs a
// free slot for a moment, and waits for the transactions that are writing now.
func ExactSnapshot(ctx context.Context, s *db.Servers) (*Snapshot, error) {
	return slotSnapshot(ctx, s, TemporarySlotPrefix+strings.ToLower(rand.Text()[:8]), true)
}

func slotSnapshot(ctx context.Context, s *db.Servers, name string, temporary bool) (*Snapshot, error) {
	conn, err := wal.Connect(ctx, &Config(s).Config)
	if err != nil {
		return nil, fmt.Errorf("open a replication connection: %w", err)
	}
	defer conn.Close(ctx)
	slot, err := pglogrepl.CreateReplicationSlot(ctx, conn, name, "pgoutput",
		pglogrepl.CreateReplicationSlotOptions{Temporary: temporary, SnapshotAction: "EXPORT_SNAPSHOT"})
	if err != nil {
		return nil, fmt.Errorf("create replication slot %s: %w", name, err)
	}
	snapshot := new(Snapshot)
	if snapshot.LSN, err = pglogrepl.ParseLSN(slot.ConsistentPoint); err != nil {
		return nil, err
	}
	return snapshot, snapshot.fill(ctx, s, slot.SnapshotName)
}

// PlainSnapshot takes a snapshot without creating anything.
func PlainSnapshot(ctx context.Context, s *db.Servers) (*Snapshot, error) {
	conn, err := s.ConnectPG(ctx)
	if err != nil {
		return nil, err
	}
	defer db.ClosePG(conn)
	tx, err := conn.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead})
	if err != nil {
		return nil, err
	}
	var name string
	if err := tx.QueryRow(ctx, exportSQL).Scan(&name); err != nil {
		return nil, err
	}
	snapshot := new(Snapshot)
	return snapshot, snapshot.fill(ctx, s, name)
}

func (sn *Snapshot) fill(ctx context.Context, s *db.Servers, name string) error {
	config := Config(s)
	// DDL that queues behind one connection's lock would block the others for ever.
	config.RuntimeParams["lock_timeout"] = "30s"
	config.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(bufio.NewReaderSize(r, socketBuffer), w)
	}
	for range min(max(runtime.NumCPU(), 2), 4) {
		conn, err := pgx.ConnectConfig(ctx, config)
		if err == nil {
			sn.conns = append(sn.conns, conn)
			_, err = conn.Exec(ctx, db.RenderPG(beginSQL, name))
		}
		if err != nil {
			sn.Close()
			return fmt.Errorf("share the snapshot: %w", err)
		}
	}
	return nil
}

// Reread describes a table as the snapshot sees it.
func (sn *Snapshot) Reread(ctx context.Context, t *Table) (*Table, error) {
	return t.Reread(ctx, sn.conns[0])
}

// Close lets the snapshot go.
func (sn *Snapshot) Close() {
	for _, conn := range sn.conns {
		db.ClosePG(conn)
	}
}
