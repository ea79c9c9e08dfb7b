package source

import (
	"context"
	"errors"
	"io"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/convert"
)

var (
	pagesSQL  = db.PG("mirror/copy.sql#pages")
	rangeSQL  = db.PG("mirror/copy.sql#range")
	unlockSQL = db.PG("mirror/copy.sql#unlock")
)

const (
	minRangePages = 256
	maxRangePages = 16384 // 128 MB: about one ClickHouse part
	blockBytes    = 4 << 20
)

// Range reads some pages of a table, a block at a time.
type Range struct {
	// Block holds the rows that Next has read.
	Block *convert.Block
	// Share is the part of the table that the range covers, from 0 to 1.
	Share float64

	sql     string
	formats []int16
	conn    *pgconn.PgConn
	rows    *pgconn.ResultReader
	ended   bool
}

// Next replaces the block's rows with further ones. It returns io.EOF, and leaves the block empty, when there are none.
func (r *Range) Next(ctx context.Context) error {
	r.Block.Reset()
	if r.rows == nil {
		r.rows = r.conn.ExecParams(ctx, r.sql, nil, nil, nil, r.formats)
	}
	for size := 0; !r.ended && size < blockBytes; {
		if !r.rows.NextRow() {
			r.ended = true
			if _, err := r.rows.Close(); err != nil {
				// Not wrapped: an EOF from the connection must not pass for the end of the rows.
				return errors.New("read from Postgres: " + err.Error())
			}
			break
		}
		values := r.rows.Values()
		r.Block.AppendRow(values)
		for _, v := range values {
			size += len(v) + 4
		}
	}
	if r.Block.Rows() == 0 {
		return io.EOF
	}
	return nil
}

// Scan hands the table's ranges to read, several at once. Each call must read
// its range to the end. No TRUNCATE can commit between the first row of a
// leaf and Scan's return. After an error the snapshot is of no further use.
func (sn *Snapshot) Scan(ctx context.Context, t *Table, fields []convert.Field, read func(context.Context, *Range) error) error {
	ranges, err := sn.plan(ctx, t, fields)
	if err != nil {
		return err
	}
	queue := make(chan *Range, len(ranges))
	for _, r := range ranges {
		queue <- r
	}
	close(queue)
	group, groupCtx := errgroup.WithContext(ctx)
	for _, conn := range sn.conns {
		group.Go(func() error { return work(groupCtx, conn, convert.NewBlock(fields), queue, read) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, conn := range sn.conns {
		_, unlockErr := conn.Exec(ctx, unlockSQL)
		err = errors.Join(err, unlockErr)
	}
	return err
}

func work(ctx context.Context, conn *pgx.Conn, block *convert.Block, queue <-chan *Range, read func(context.Context, *Range) error) error {
	for r := range queue {
		r.conn, r.Block = conn.PgConn(), block
		if err := read(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

func (sn *Snapshot) plan(ctx context.Context, t *Table, fields []convert.Field) ([]*Range, error) {
	pages, total := make([]int64, len(t.Leaves)), int64(0)
	for i, leaf := range t.Leaves {
		if err := sn.conns[0].QueryRow(ctx, pagesSQL, leaf.OID).Scan(&pages[i]); err != nil {
			return nil, err
		}
		total += pages[i]
	}
	// A whole number of ranges for each connection lets them all finish together.
	workers := int64(len(sn.conns))
	step := max(total/((total/(workers*maxRangePages)+1)*workers)+1, minRangePages)
	var ranges []*Range
	for i, leaf := range t.Leaves {
		for first := int64(0); first < pages[i]; first += step {
			end := min(first+step, pages[i])
			sql := db.RenderPG(rangeSQL, struct {
				Fields     []convert.Field
				Leaf       Leaf
				First, End int64
			}{fields, leaf, first, end})
			ranges = append(ranges, &Range{Share: float64(end-first) / float64(total), sql: sql, formats: convert.Formats(fields)})
		}
	}
	return ranges, nil
}
