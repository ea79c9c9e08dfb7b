// Package sink is the mirror's ClickHouse side: the tables' definitions, native
// inserts, and the [Ledger] that says how far the mirror has got.
//
// On a cluster, DDL goes to each node in turn, and rows go through a
// Distributed table, which returns only when every shard has them on disk.
package sink

import (
	"context"
	"fmt"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

var (
	serverSQL  = db.CH("mirror/table.sql#server")
	durableSQL = db.CH("mirror/table.sql#durable")
)

// Sink writes to ClickHouse. It is safe for concurrent use.
type Sink struct {
	servers *db.Servers
	entry   *Client
	nodes   []*Client
	// settings is the SETTINGS clause of a new table. ClickHouse Cloud keeps its
	// parts in object storage, where an insert is durable as it is.
	settings string
	revision uint64
}

// Open finds the nodes. A server that makes no progress for the time of patience fails the statement.
func Open(ctx context.Context, s *db.Servers, patience time.Duration) (*Sink, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	nodes, err := s.Nodes(ctx)
	if err != nil {
		return nil, err
	}
	var cloud, replicated uint8
	named := clickhouse.Context(ctx, clickhouse.WithParameters(clickhouse.Parameters{"cluster": s.Cluster}))
	if err := s.CH.QueryRow(named, serverSQL).Scan(&cloud, &replicated); err != nil {
		return nil, err
	}
	if replicated != 0 {
		return nil, fmt.Errorf("a shard of cluster %s has several replicas, and the mirror's tables are not replicated. "+
			"Name a cluster with one server a shard; on ClickHouse Cloud, leave clickhouse.cluster empty", s.Cluster)
	}
	sink := &Sink{servers: s, entry: NewClient(s.CHOptions(), patience)}
	if cloud == 0 {
		sink.settings = durableSQL
	}
	for _, node := range nodes {
		sink.nodes = append(sink.nodes, NewClient(node.Options, patience))
	}
	return sink, nil
}

// Close hangs up.
func (s *Sink) Close() {
	s.entry.Close()
	for _, node := range s.nodes {
		node.Close()
	}
}

// everywhere runs the statements on each node.
func (s *Sink) everywhere(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		for _, node := range s.nodes {
			if err := node.Do(ctx, ch.Query{Body: statement}); err != nil {
				return err
			}
		}
	}
	return nil
}
