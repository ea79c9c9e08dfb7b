package sink

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/convert"
)

var (
	databaseSQL   = db.CH("mirror/table.sql#database")
	createSQL     = db.CH("mirror/table.sql#create")
	distributeSQL = db.CH("mirror/table.sql#distribute")
	widelySQL     = db.CH("mirror/table.sql#merge_widely")
	asUsualSQL    = db.CH("mirror/table.sql#merge_as_usual")
	addColumnSQL  = db.CH("mirror/table.sql#add_column")
	printValueSQL = db.CH("mirror/table.sql#print_value")
	retypeSQL     = db.CH("mirror/table.sql#retype_column")
	exchangeSQL   = db.CH("mirror/table.sql#exchange")
	renameSQL     = db.CH("mirror/table.sql#rename")
	dropSQL       = db.CH("mirror/table.sql#drop")
)

const (
	// LocalSuffix ends the name of the table that holds one shard of a Distributed table.
	LocalSuffix = "_local"
	// Prefix starts the names of the ledger and of copies that are being built.
	Prefix        = "_mirror_"
	stagingPrefix = Prefix + "copy_"
	commentPrefix = "citibike-tui mirrors "
)

// Table is where a copy's rows go now.
type Table struct {
	Name  string
	Whole bool
}

// Staging is where the copy is built.
func (c *Copy) Staging() Table { return Table{stagingPrefix + c.ID, c.Whole} }

// Live is where the copy is read, once it is complete.
func (c *Copy) Live() Table { return Table{c.Source.Name, c.Whole} }

func qualified(name string) string { return db.CHIdent(db.Schema, name) }

func identList(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = db.CHIdent(name)
	}
	return strings.Join(quoted, ", ")
}

func (s *Sink) sharded(t Table) bool { return s.servers.Cluster != "" && !t.Whole }

// storage names the MergeTree table on each node.
func (s *Sink) storage(t Table) string {
	if s.sharded(t) {
		return t.Name + LocalSuffix
	}
	return t.Name
}

// names lists the storage table, and then any Distributed one over it.
func (s *Sink) names(t Table) []string { return slices.Compact([]string{s.storage(t), t.Name}) }

// comment marks a table as this very copy. It travels with the table through a
// swap, and stops matching when the number of shards changes.
func (s *Sink) comment(c *Copy) string {
	return fmt.Sprintf("%s%s here (copy %s, nodes: %d)", commentPrefix, c.Source, c.ID, len(s.nodes))
}

// Create makes the copy's empty staging table.
func (s *Sink) Create(ctx context.Context, c *Copy) error {
	if s.servers.Cluster != "" { // the migrations reach only the node that the URL names
		if err := s.everywhere(ctx, databaseSQL); err != nil {
			return err
		}
	}
	_, partition := c.Layout.partition()
	err := s.everywhere(ctx, db.RenderCH(createSQL, struct {
		Database, Name, PartitionBy, OrderBy, Settings, Comment string
		Columns                                                 []column
	}{db.Schema, s.storage(c.Staging()), partition, identList(c.order()), s.settings, s.comment(c), c.columns()}))
	if err != nil {
		return err
	}
	return s.distribute(ctx, c, c.Staging())
}

// distribute shards by the key, so that all versions of a row meet.
func (s *Sink) distribute(ctx context.Context, c *Copy, t Table) error {
	if !s.sharded(t) {
		return nil
	}
	return s.everywhere(ctx, db.RenderCH(distributeSQL, struct{ Database, Name, Local, Cluster, Key, Comment string }{
		db.Schema, t.Name, s.storage(t), s.servers.Cluster, identList(c.Source.Key), s.comment(c),
	}))
}

// Fill runs fill while the staging table merges only many parts at once. A server that lacks that setting merges as usual.
func (s *Sink) Fill(ctx context.Context, t Table, fill func() error) error {
	name := qualified(s.storage(t))
	var widened []*Client
	for _, node := range s.nodes {
		err := node.Do(ctx, ch.Query{Body: db.RenderCH(widelySQL, name)})
		if _, refused := errors.AsType[*clickhouse.Exception](err); err == nil {
			widened = append(widened, node)
		} else if !refused {
			return err
		}
	}
	err := fill()
	for _, node := range widened {
		if err == nil {
			err = node.Do(ctx, ch.Query{Body: db.RenderCH(asUsualSQL, name)})
		}
	}
	return err
}

// Swap puts the finished copy in place. What it replaced is left under the staging name.
func (s *Sink) Swap(ctx context.Context, c *Copy) error {
	if err := s.fence(ctx, c.Live()); err != nil {
		return err
	}
	inventory, err := s.Inventory(ctx)
	if err != nil {
		return err
	}
	live := s.storage(c.Live())
	names := struct{ From, To string }{qualified(s.storage(c.Staging())), qualified(live)}
	for i, node := range s.nodes {
		statement := renameSQL
		if _, exists := inventory.nodes[i][live]; exists {
			statement = exchangeSQL
		}
		if err := node.Do(ctx, ch.Query{Body: db.RenderCH(statement, names)}); err != nil {
			return err
		}
	}
	return s.distribute(ctx, c, c.Live())
}

// Drop removes a staging table.
func (s *Sink) Drop(ctx context.Context, t Table) error {
	return s.everywhere(ctx, db.RenderCH(dropSQL, qualified(t.Name)), db.RenderCH(dropSQL, qualified(t.Name+LocalSuffix)))
}

type alteration struct {
	Table, Default, After string
	Column                column
}

func (s *Sink) alter(ctx context.Context, t Table, template string, a alteration) error {
	for _, name := range s.names(t) {
		a.Table = qualified(name)
		if err := s.everywhere(ctx, db.RenderCH(template, a)); err != nil {
			return err
		}
	}
	return nil
}

// AddColumn adds a column after another. The rows so far read the missing value, which is nil for NULL.
func (s *Sink) AddColumn(ctx context.Context, c *Copy, f convert.Field, after string, missing []byte) error {
	a := alteration{Column: c.column(f), After: after}
	if missing != nil {
		block := convert.NewBlock([]convert.Field{f})
		block.AppendRow([][]byte{missing})
		var text proto.ColStr
		err := s.entry.Do(ctx, ch.Query{
			Body: db.RenderCH(printValueSQL, f.Name), ExternalData: block.Input(),
			Result: proto.Results{{Name: "text", Data: &text}},
		})
		if err != nil {
			return err
		}
		a.Default = db.CHLiteral(text.Row(0))
	}
	return s.alter(ctx, c.Live(), addColumnSQL, a)
}

// Compact makes a column LowCardinality, once the copy's sample calls it repetitive. The server converts old parts by itself.
func (s *Sink) Compact(ctx context.Context, c *Copy, f convert.Field) error {
	return s.alter(ctx, c.Live(), retypeSQL, alteration{Column: c.column(f)})
}
