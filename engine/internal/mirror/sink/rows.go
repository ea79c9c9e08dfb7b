package sink

import (
	"context"
	"errors"
	"io"
	"strconv"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
	"golang.org/x/sync/errgroup"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/convert"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
)

var (
	insertSQL       = db.CH("mirror/table.sql#insert")
	fenceSQL        = db.CH("mirror/table.sql#fence")
	deleteBeforeSQL = db.CH("mirror/table.sql#delete_before")
)

// mutationPatience is long because a mutation reports no progress.
const mutationPatience = time.Hour

// Insert writes a block of the stream's rows, and returns when it is on disk. Calls for one table must not overlap.
func (s *Sink) Insert(ctx context.Context, t Table, block *convert.Block) error {
	return s.write(ctx, t, func() ch.Query { return s.alone(t, insertQuery(t, block)) })
}

// write runs a query on each server that takes the table's inserts.
func (s *Sink) write(ctx context.Context, t Table, query func() ch.Query) error {
	clients := []*Client{s.entry}
	if t.Whole {
		clients = s.nodes
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, client := range clients {
		group.Go(func() error { return client.Do(ctx, query()) })
	}
	return group.Wait()
}

// alone makes the server end the table's previous insert before it begins the query. One that was
// given up on a stalled connection could otherwise land late, and bring back rows after a TRUNCATE.
func (s *Sink) alone(t Table, q ch.Query) ch.Query {
	q.QueryID = "citibike-tui mirror " + t.Name
	q.Settings = []ch.Setting{
		{Key: "replace_running_query", Value: "1"},
		{Key: "receive_timeout", Value: strconv.Itoa(int(s.entry.patience.Seconds()))},
	}
	return q
}

// fence returns when no earlier insert into the table can still land.
func (s *Sink) fence(ctx context.Context, t Table) error {
	return s.write(ctx, t, func() ch.Query {
		return s.alone(t, ch.Query{Body: fenceSQL, Result: proto.Results{{Data: new(proto.ColUInt8)}}})
	})
}

// InsertRange writes a range's rows in one statement, which the server gathers
// into large parts. It calls wrote for each block.
func (s *Sink) InsertRange(ctx context.Context, t Table, r *source.Range, wrote func(*convert.Block)) error {
	next := func(ctx context.Context) error {
		err := r.Next(ctx)
		wrote(r.Block)
		return err
	}
	err := next(ctx)
	if err == nil && (!t.Whole || len(s.nodes) == 1) {
		q := insertQuery(t, r.Block)
		q.OnInput = func(ctx context.Context) error {
			err := next(ctx)
			copy(q.Input, r.Block.Input())
			return err
		}
		return s.entry.Do(ctx, q)
	}
	for ; err == nil; err = next(ctx) {
		if err := s.write(ctx, t, func() ch.Query { return insertQuery(t, r.Block) }); err != nil {
			return err
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func insertQuery(t Table, block *convert.Block) ch.Query {
	input := block.Input()
	columns := make([]string, len(input))
	for i, c := range input {
		columns[i] = db.CHIdent(c.Name)
	}
	return ch.Query{Input: input, Body: db.RenderCH(insertSQL, struct {
		Table   string
		Columns []string
	}{qualified(t.Name), columns})}
}

// DeleteBefore removes every row older than the version: a TRUNCATE at that point of the stream.
func (s *Sink) DeleteBefore(ctx context.Context, t Table, version uint64) error {
	if err := s.fence(ctx, t); err != nil {
		return err
	}
	statement := db.RenderCH(deleteBeforeSQL, struct {
		Table   string
		Version uint64
	}{qualified(s.storage(t)), version})
	for _, node := range s.nodes {
		patient := *node
		patient.patience = mutationPatience
		if err := patient.Do(ctx, ch.Query{Body: statement}); err != nil {
			return err
		}
	}
	return nil
}
