package sink

import (
	"context"
	"strings"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

var (
	listSQL          = db.CH("mirror/table.sql#list")
	rowsSQL          = db.CH("mirror/table.sql#rows")
	clockVersionsSQL = db.CH("mirror/table.sql#clock_versions")
)

// Inventory is the tables that each node has.
type Inventory struct {
	sink  *Sink
	nodes []map[string]listed
}

type listed struct {
	comment   string
	versioned bool
}

// Inventory fails while any node is down.
func (s *Sink) Inventory(ctx context.Context) (Inventory, error) {
	inventory := Inventory{sink: s}
	for _, node := range s.nodes {
		tables := map[string]listed{}
		var name, comment proto.ColStr
		var versioned proto.ColUInt8
		err := node.Do(ctx, ch.Query{
			Body:   listSQL,
			Result: proto.Results{{Name: "name", Data: &name}, {Name: "comment", Data: &comment}, {Name: "versioned", Data: &versioned}},
			OnResult: func(context.Context, proto.Block) error {
				for i := range name.Rows() {
					tables[name.Row(i)] = listed{comment.Row(i), versioned[i] != 0}
				}
				return nil
			},
		})
		if err != nil {
			return inventory, err
		}
		inventory.nodes = append(inventory.nodes, tables)
	}
	return inventory, nil
}

// Has reports whether every node has this very copy in place.
func (inv Inventory) Has(c *Copy) bool {
	for _, tables := range inv.nodes {
		for _, name := range inv.sink.names(c.Live()) {
			if tables[name].comment != inv.sink.comment(c) {
				return false
			}
		}
	}
	return true
}

// Stranger names a table in t's place that the mirror did not make, if there is one.
// Versioned is true when it is another product's mirror.
func (inv Inventory) Stranger(t Table) (name string, versioned bool) {
	for _, tables := range inv.nodes {
		for _, name := range inv.sink.names(t) {
			if table, ok := tables[name]; ok && !strings.HasPrefix(table.comment, commentPrefix) {
				return name, table.versioned
			}
		}
	}
	return "", false
}

// HasClockVersions reports whether PeerDB or ClickPipes has written to the table.
func (s *Sink) HasClockVersions(ctx context.Context, t Table) (found bool, _ error) {
	var rows proto.ColUInt8
	err := s.entry.Do(ctx, ch.Query{
		Body: db.RenderCH(clockVersionsSQL, qualified(t.Name)), Result: proto.Results{{Name: "found", Data: &rows}},
		OnResult: func(context.Context, proto.Block) error { found = found || len(rows) > 0; return nil },
	})
	return found, err
}

// DropStaging removes what interrupted copies left behind.
func (s *Sink) DropStaging(ctx context.Context) error {
	inventory, err := s.Inventory(ctx)
	if err != nil {
		return err
	}
	for i, tables := range inventory.nodes {
		for name := range tables {
			if !strings.HasPrefix(name, stagingPrefix) {
				continue
			}
			if err := s.nodes[i].Do(ctx, ch.Query{Body: db.RenderCH(dropSQL, qualified(name))}); err != nil {
				return err
			}
		}
	}
	return nil
}

// RowVersions counts each table's stored rows, superseded ones included, over all shards.
func RowVersions(ctx context.Context, s *db.Servers) (map[string]int64, error) {
	nodes, err := s.Nodes(ctx)
	if err != nil {
		return nil, err
	}
	counts := map[string]int64{}
	for _, node := range nodes {
		if err := addRowVersions(ctx, node, s.Cluster != "", counts); err != nil {
			return nil, err
		}
	}
	return counts, nil
}

func addRowVersions(ctx context.Context, node db.Node, cluster bool, counts map[string]int64) error {
	rows, err := node.CH.Query(ctx, rowsSQL)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var name string
		var n uint64
		if err := rows.Scan(&name, &n); err != nil {
			return err
		}
		if whole, isShard := strings.CutSuffix(name, LocalSuffix); cluster && isShard {
			counts[whole] += int64(n)
		} else {
			counts[name] = int64(n)
		}
	}
	return rows.Err()
}
