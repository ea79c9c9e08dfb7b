package db

import (
	"context"
	"fmt"
	"net"
	"strconv"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

var nodesSQL = CH("schema/schema.sql#nodes")

// Node is one ClickHouse server.
type Node struct {
	Shard   int
	Address string
	// CH belongs to [Servers], which closes it.
	CH driver.Conn
	// Options is a copy, for a connection of one's own.
	Options *clickhouse.Options
}

// Nodes lists the servers of the cluster in shard order, or the one server when there is no cluster.
// Each is reached with the URL's credentials. DDL goes to each in turn, so no Keeper is needed.
func (s *Servers) Nodes(ctx context.Context) ([]Node, error) {
	if s.Cluster == "" {
		return []Node{s.entryNode(1)}, nil
	}
	rows, err := s.CH.Query(ctx, nodesSQL, s.Cluster)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var nodes []Node
	for rows.Next() {
		var shard uint32
		var host string
		var port uint16
		var local uint8
		if err := rows.Scan(&shard, &host, &port, &local); err != nil {
			return nil, err
		}
		node := s.entryNode(int(shard))
		if local == 0 {
			if node, err = s.peerNode(int(shard), net.JoinHostPort(host, strconv.Itoa(int(port)))); err != nil {
				return nil, err
			}
		}
		nodes = append(nodes, node)
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	if len(nodes) == 0 {
		return nil, fmt.Errorf("ClickHouse at %s knows no cluster %q. Set clickhouse.cluster to a name in system.clusters", s.CHAddress(), s.Cluster)
	}
	return nodes, nil
}

func (s *Servers) entryNode(shard int) Node {
	return Node{Shard: shard, Address: s.CHAddress(), CH: s.CH, Options: s.CHOptions()}
}

func (s *Servers) peerNode(shard int, address string) (Node, error) {
	node := Node{Shard: shard, Address: address, Options: s.CHOptions()}
	node.Options.Addr = []string{address}
	conn, known := s.peers.Load(address)
	if !known {
		fresh, err := clickhouse.Open(node.Options)
		if err != nil {
			return Node{}, err
		}
		if conn, known = s.peers.LoadOrStore(address, fresh); known {
			_ = fresh.Close() // never used
		}
	}
	node.CH = conn.(driver.Conn)
	return node, nil
}
