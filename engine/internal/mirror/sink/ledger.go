package sink

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/wal"
)

var (
	createLedgerSQL = db.CH("mirror/ledger.sql#create")
	readLedgerSQL   = db.CH("mirror/ledger.sql#read")
	writeLedgerSQL  = db.CH("mirror/ledger.sql#write")
)

// Ledger is the mirror's whole state. It is kept in ClickHouse so that it is
// lost with the rows that it vouches for, and so that writing it makes no WAL.
type Ledger struct {
	// Publication is the OID of the publication. It is 0 until there is a slot
	// to go with it, and again once the mirror is deleted.
	Publication uint32
	Checkpoint
	LagSeconds float64
	// Both maps are by the table's name in ClickHouse.
	Copies  map[string]Copy
	Reports map[string]Report

	revision uint64
}

// Checkpoint is a place between two transactions. Every commit before it is on ClickHouse's disk.
type Checkpoint struct {
	Position wal.LSN
	// Version is the last row version given out, so that a replay gives out the same ones again.
	Version uint64
}

// Copy is one ClickHouse table that follows a Postgres table.
type Copy struct {
	ID     string
	Source *source.Table
	Layout Layout
	Sample source.Sample
	// Whole is true for a table that every shard holds in full.
	Whole bool `json:",omitempty"`
	// From is where the stream starts to apply. The snapshot covered all before it.
	From wal.LSN
	// Missing holds, for each column that was added later, what an older row reads.
	Missing map[string][]byte `json:",omitempty"`
	// Stale says why the copy has stopped following, and must be made afresh.
	Stale string `json:",omitempty"`
	// NeedsIdentity is true when a fresh copy is of no use before the replica identity is FULL.
	NeedsIdentity bool  `json:",omitempty"`
	Clamped       int64 `json:",omitempty"`
}

// Report is what the mirror says of a table that it should carry.
type Report struct {
	// Copying says why a copy is running or waiting its turn.
	Copying string  `json:",omitempty"`
	Copied  float64 `json:",omitempty"`
	Error   string  `json:",omitempty"`
	// Stopped is true when the error needs a person.
	Stopped bool   `json:",omitempty"`
	Note    string `json:",omitempty"`
}

// ReadLedger returns the latest ledger, which is empty before the mirror's first start.
func ReadLedger(ctx context.Context, s *db.Servers) (Ledger, error) {
	var ledger Ledger
	var document string
	err := s.CH.QueryRow(ctx, readLedgerSQL).Scan(&ledger.revision, &document)
	if errors.Is(err, sql.ErrNoRows) || db.Classify(err) == db.Missing {
		return ledger, nil
	}
	if err == nil {
		err = json.Unmarshal([]byte(document), &ledger)
	}
	if err != nil {
		return ledger, fmt.Errorf("read the mirror's ledger: %w", err)
	}
	return ledger, nil
}

// OpenLedger prepares to write the ledger.
func (s *Sink) OpenLedger(ctx context.Context) error {
	if err := s.entry.Do(ctx, ch.Query{Body: db.RenderCH(createLedgerSQL, s.settings)}); err != nil {
		return err
	}
	ledger, err := ReadLedger(ctx, s.servers)
	// The clock only leaves room for a write that an earlier writer still has on its way.
	s.revision = max(ledger.revision+1, uint64(time.Now().UnixMicro()))
	return err
}

// WriteLedger replaces the ledger. Calls must not overlap.
func (s *Sink) WriteLedger(ctx context.Context, ledger Ledger) error {
	encoded, err := json.Marshal(ledger)
	if err != nil {
		return err
	}
	s.revision++
	var document proto.ColStr
	document.AppendBytes(encoded)
	return s.entry.Do(ctx, ch.Query{Body: writeLedgerSQL, Input: proto.Input{
		{Name: "revision", Data: proto.ColUInt64{s.revision}},
		{Name: "document", Data: &document},
	}})
}
