package verify

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/ClickHouse/ch-go"
	"golang.org/x/sync/errgroup"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/convert"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
)

type side int

const (
	postgres side = iota
	clickHouse
	sides
)

type comparison struct {
	client   *sink.Client
	snapshot *source.Snapshot
	table    mirror.Table
	// seen has the partitions that the snapshot sees.
	seen   *source.Table
	fields []convert.Field
}

// statement fills a template of verify.sql.
type statement struct {
	Key, Values, Suspects []string
	From, Where           string
	Buckets               int
}

// bothSides runs one statement over the ClickHouse table and over every block of Postgres rows.
// Each run takes its results through a fresh query.
func (c *comparison) bothSides(ctx context.Context, template string, suspects []string, query func(side) ch.Query) error {
	st := statement{Suspects: suspects, Buckets: buckets, From: "_data", Where: "1"}
	for _, f := range c.fields {
		st.Values = append(st.Values, c.hashes(f)...)
		if i := slices.Index(c.table.Key, f.Name); i >= 0 {
			st.Key = slices.Grow(st.Key, len(c.table.Key))[:len(c.table.Key)]
			st.Key[i] = c.value(f)
		}
	}
	overBlock := db.RenderCH(template, st)
	st.From, st.Where = c.table.From()+" FINAL", c.table.Live
	overTable := query(clickHouse)
	overTable.Body = db.RenderCH(template, st)
	// On ClickHouse Cloud, this connection may be to another replica than the mirror's.
	overTable.Settings = []ch.Setting{{Key: "select_sequential_consistency", Value: "1"}}

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return c.client.Do(ctx, overTable) })
	group.Go(func() error {
		return c.snapshot.Scan(ctx, c.seen, c.fields, func(ctx context.Context, r *source.Range) error {
			for {
				if err := r.Next(ctx); errors.Is(err, io.EOF) {
					return nil
				} else if err != nil {
					return err
				}
				q := query(postgres)
				q.Body, q.ExternalData = overBlock, r.Block.Input()
				if err := c.client.Do(ctx, q); err != nil {
					return err
				}
			}
		})
	})
	return group.Wait()
}

// alike are the kinds that every product stores as the builtin driver does.
var alike = []convert.Kind{
	convert.Int16, convert.Int32, convert.Int64, convert.Float32, convert.Float64, convert.Bool,
	convert.UUID, convert.Date, convert.Timestamp, convert.Timestamptz, convert.Text, convert.Enum,
}

func compared(t mirror.Table) []convert.Field {
	return slices.DeleteFunc(t.Fields(), func(f convert.Field) bool {
		return t.Foreign && !slices.Contains(t.Key, f.Name) && (f.Type.Array || !slices.Contains(alike, f.Type.Kind))
	})
}

// value reads a column. Another product may choose another width, and may store NULL as zero.
func (c *comparison) value(f convert.Field) string {
	if !c.table.Foreign {
		return db.CHIdent(f.Name)
	}
	f.Type.Nullable = false
	plain := db.CHLiteral(f.Type.ClickHouse())
	nullable := db.CHLiteral("Nullable(" + f.Type.ClickHouse() + ")")
	return "ifNull(CAST(" + db.CHIdent(f.Name) + ", " + nullable + "), defaultValueOfTypeName(" + plain + "))"
}

// hashes never gives NULL, which would make the hash of the whole row NULL.
func (c *comparison) hashes(f convert.Field) []string {
	if !f.Type.Array {
		return []string{"ifNull(cityHash64(" + c.value(f) + "), 1)"}
	}
	hashes := []string{"arrayMap(_peerdb_x -> ifNull(cityHash64(_peerdb_x), 1), " + c.value(f) + ")"}
	if f.Type.HasNullFlag() {
		hashes = append(hashes, db.CHIdent(convert.NullFlag(f.Name)))
	}
	return hashes
}
