package bridge

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/citibike-tui/citibike-tui/engine/internal/translate"
	"github.com/citibike-tui/citibike-tui/engine/internal/translate/result"
)

const (
	// A cursor reads ahead by this many chunks of about this many bytes, so that ClickHouse and
	// Postgres work at the same time. Beyond that, ClickHouse waits.
	chunksAhead = 32
	chunkSize   = 64 << 10
	// patience is how long a query may make no progress. ClickHouse waits as long for a reader.
	patience = 5 * time.Minute
)

// producer passes an answer to emit, as chunks of whole DataRows that it does not touch again.
type producer func(ctx context.Context, emit func([]byte) error) error

// cursor is an answer on its way.
type cursor struct {
	depth   int
	columns int
	produce producer

	stop   context.CancelFunc
	chunks chan []byte
	// outcome is set before chunks is closed.
	outcome *error
	unsent  []byte
}

func (c *cursor) start(ctx context.Context, streams *sync.WaitGroup) {
	ctx, c.stop = context.WithCancel(ctx)
	chunks, outcome := make(chan []byte, chunksAhead), new(error)
	c.chunks, c.outcome, c.unsent = chunks, outcome, nil
	streams.Go(func() {
		defer close(chunks)
		*outcome = c.produce(ctx, func(chunk []byte) error {
			select {
			case chunks <- chunk:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	})
}

// fetch writes limit rows. It writes fewer without an error only at the answer's true end, which is
// how postgres_fdw knows that end.
func (c *cursor) fetch(ctx context.Context, limit int, write func([]byte)) (sent int, err error) {
	for sent < limit {
		if len(c.unsent) == 0 {
			var more bool
			select {
			case c.unsent, more = <-c.chunks:
			case <-ctx.Done():
				return sent, ctx.Err()
			}
			if !more {
				return sent, *c.outcome
			}
		}
		size, rows := leadingRows(c.unsent, limit-sent)
		write(c.unsent[:size])
		c.unsent, sent = c.unsent[size:], sent+rows
	}
	return sent, nil
}

// query runs a statement. Ending its context closes the connection, at which ClickHouse stops.
func (s *session) query(statement *translate.Statement, params [][]byte) producer {
	return func(ctx context.Context, emit func([]byte) error) error {
		began, rows := time.Now(), int64(0)
		query, err := statement.Query(params, func(block *result.Block) error {
			rows += int64(block.Rows())
			return encode(block, len(statement.Columns), emit)
		})
		if err != nil {
			return err
		}
		err = s.clickHouse.Do(ctx, query)
		// Each connection that was kept from before a restart of ClickHouse fails once.
		for tries := 0; rows == 0 && hungUp(err) && tries < maxStale && time.Since(began) < patience; tries++ {
			err = s.clickHouse.Do(ctx, query)
		}
		if err == nil {
			s.bridge.options.Served(rows, time.Since(began))
		}
		return err
	}
}

// maxStale is as many connections as a client keeps.
const maxStale = 8

func hungUp(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op != "dial"
}

func encode(block *result.Block, columns int, emit func([]byte) error) error {
	const valueSize, headroom = 32, 1 << 10
	for row := 0; row < block.Rows(); {
		chunk := make([]byte, 0, min(chunkSize, (block.Rows()-row)*columns*valueSize))
		for ; row < block.Rows() && len(chunk) < chunkSize-headroom; row++ {
			chunk = appendRow(chunk, block, row, columns)
		}
		if err := emit(chunk); err != nil {
			return err
		}
	}
	return nil
}

// listing is an answer of one column.
func listing(values []string) producer {
	return func(_ context.Context, emit func([]byte) error) (err error) {
		var chunk []byte
		for _, value := range values {
			if chunk, err = (&pgproto3.DataRow{Values: [][]byte{[]byte(value)}}).Encode(chunk); err != nil {
				return err
			}
		}
		return emit(chunk)
	}
}
