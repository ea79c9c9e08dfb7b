// Package load brings files into Postgres: the publisher's trip files through package history, and
// any other CSV or JSON Lines through package table.
//
// Each file has a connection and one transaction, in which it is staged and then merged. Several
// files are staged at once. They merge one at a time, in the order given, and an advisory lock
// keeps the merges of other processes apart too.
package load

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/input"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/records"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/staging"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var (
	settingsSQL    = db.PG("load/staging.sql#settings")
	watchClientSQL = db.PG("load/staging.sql#watch_client")
	takeTurnSQL    = db.PG("load/staging.sql#take_turn")
)

const (
	// inFlight bounds the files that are staged and not yet merged, and so the disk that they take.
	inFlight = 3
	// paceRows is how far a load may run ahead of the mirror, whose slot can hold only so much WAL.
	paceRows = 5_000_000
)

// Target is a table that takes files.
type Target interface {
	// Name is schema.table.
	Name() string
	// Ordered is true when a file's effect depends on those before it, so that a failure ends the load.
	Ordered() bool
	// Stage reads a file, and must not lock the table.
	Stage(ctx context.Context, f *staging.File) (staging.Merge, error)
}

// Job is one load.
type Job struct {
	Servers *db.Servers
	Target  Target
	Files   []input.File
	// Deliver returns when the mirror has the table's committed rows. It is called
	// once any file is merged, and meanwhile in a long load, where its error is ignored.
	Deliver func(ctx context.Context) error
	// Progress, which may be nil, is called several times a second, never twice at once.
	Progress func(status.Load)
}

// Run returns the files that were merged, also beside an error.
func (j Job) Run(ctx context.Context) ([]status.LoadedFile, error) {
	m := newMeter(j.Target.Name(), j.Files, time.Now())
	showing, stop := context.WithCancel(ctx)
	var shown sync.WaitGroup
	shown.Go(func() { broadcast(showing, j.Servers, func() status.Load { return m.read(time.Now()) }, j.Progress) })
	defer func() { stop(); shown.Wait() }()

	loaded, err := j.loadAll(ctx, m)
	if len(loaded) > 0 && ctx.Err() == nil {
		if late := j.Deliver(ctx); late != nil {
			err = errors.Join(err, fmt.Errorf("the rows are in Postgres, but not yet in ClickHouse: %w", late))
		}
	}
	return loaded, err
}

// flight is one file between the start of its staging and the end of its transaction.
type flight struct {
	*gauge
	report status.LoadedFile
	turn   chan struct{}
	landed chan error
}

func (j Job) loadAll(ctx context.Context, m *meter) (loaded []status.LoadedFile, failures error) {
	ctx, cancel := context.WithCancel(ctx)
	var flying sync.WaitGroup
	defer func() { cancel(); flying.Wait() }()
	var flights []*flight
	var ahead int64
	for i, file := range j.Files {
		// The mirror is awaited with no file in flight: a copy that it has to start waits for open transactions.
		if i == len(flights) && ahead >= paceRows {
			_, ahead = j.Deliver(ctx), 0
		}
		for n := len(flights); n < min(i+inFlight, len(j.Files)) && ahead < paceRows; n++ {
			f := &flight{gauge: &m.gauges[n], turn: make(chan struct{}), landed: make(chan error, 1)}
			flights = append(flights, f)
			flying.Go(func() { f.landed <- j.load(ctx, j.Files[n], n == 0, f) })
		}
		close(flights[i].turn)
		err := <-flights[i].landed
		m.finish(i, time.Now())
		if err == nil {
			loaded, ahead = append(loaded, flights[i].report), ahead+flights[i].report.Rows
			continue
		}
		if ctx.Err() != nil {
			err = fmt.Errorf("interrupted: %w", ctx.Err())
		}
		failures = errors.Join(failures, fmt.Errorf("%s: %w", file.Name, j.Servers.Explain(err)))
		left := len(j.Files) - i - 1
		if left > 0 && (j.Target.Ordered() || ctx.Err() != nil || db.Classify(err) != db.Other) {
			return loaded, fmt.Errorf("%w\nNothing was loaded from that file, nor from the %s after it", failures, english.Plural(left, "file", ""))
		}
	}
	return loaded, failures
}

func (j Job) load(ctx context.Context, file input.File, first bool, f *flight) error {
	stream, err := file.Open(&f.bytes)
	if err != nil {
		return err
	}
	defer stream.Close()
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })() // ends a read from a silent pipe
	text, err := records.Peek(stream)
	if err != nil {
		return err
	}
	conn, err := j.Servers.ConnectPG(ctx)
	if err != nil {
		return err
	}
	defer db.ClosePG(conn)
	_, _ = conn.Exec(ctx, watchClientSQL) // a server on Windows cannot
	return pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, settingsSQL); err != nil {
			return err
		}
		merge, err := j.Target.Stage(ctx, &staging.File{File: file, Text: text, Tx: tx, First: first, Rows: &f.rows, Report: &f.report})
		if err != nil {
			return err
		}
		f.report.Name, f.report.Rows = file.Name, f.rows.Load()
		select {
		case <-f.turn:
		case <-ctx.Done():
			return ctx.Err()
		}
		if _, err := tx.Exec(ctx, takeTurnSQL, j.Target.Name()); err != nil {
			return err
		}
		f.mergingSince.Store(new(time.Now()))
		return merge(ctx)
	})
}
