package verify

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/sink"
	"github.com/citibike-tui/citibike-tui/engine/internal/mirror/source"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

const patience = 5 * time.Minute

// All compares every wanted table with its copy. A table without one is a problem.
func All(ctx context.Context, s *db.Servers, snapshot *source.Snapshot, wanted []mirror.Wanted, copies []mirror.Table) ([]status.Comparison, error) {
	nodes, err := s.Nodes(ctx)
	if err != nil {
		return nil, err
	}
	results := []status.Comparison{}
	for _, c := range copies { // this process may not have the leader's configuration
		if !slices.ContainsFunc(wanted, func(w mirror.Wanted) bool { return w.Name == c.Name || w.Name == c.String() }) {
			wanted = append(wanted, mirror.Wanted{Name: c.Name, Table: c.Table})
		}
	}
	for _, w := range wanted {
		i := slices.IndexFunc(copies, func(c mirror.Table) bool { return c.Name == w.Name })
		result := status.Comparison{Table: w.Name}
		switch {
		case w.Refusal != nil && (i < 0 || !copies[i].Foreign):
			result.Problem = w.Refusal.Error()
		case i < 0:
			result.Problem = "ClickHouse has no complete copy of it"
		default:
			holders := nodes
			if copies[i].Foreign { // it is known to be only on the node that clickhouse.url names
				holders = []db.Node{{Options: s.CHOptions()}}
			}
			if result, err = compareOnNodes(ctx, holders, snapshot, copies[i]); err != nil {
				return nil, err
			}
			result.Problem = cmp.Or(excuse(ctx, s, snapshot, copies[i], result), result.Problem)
		}
		results = append(results, result)
	}
	return results, nil
}

// compareOnNodes reads a sharded table once, through its Distributed table, and any other on every node.
func compareOnNodes(ctx context.Context, nodes []db.Node, snapshot *source.Snapshot, t mirror.Table) (result status.Comparison, err error) {
	for _, node := range nodes {
		client := sink.NewClient(node.Options, patience)
		result, err = compare(ctx, client, snapshot, t)
		client.Close()
		if err != nil || t.Sharded || len(nodes) == 1 {
			break
		}
		if result.Problem != "" {
			result.Problem += " on " + node.Address
			break
		}
	}
	return result, err
}

// excuse finds a TRUNCATE or a rewrite since the snapshot, after which Postgres shows the snapshot no rows.
func excuse(ctx context.Context, s *db.Servers, snapshot *source.Snapshot, t mirror.Table, result status.Comparison) string {
	if result.Differing == 0 {
		return ""
	}
	then, thenErr := snapshot.Reread(ctx, t.Table)
	now, nowErr := t.Reread(ctx, s.PG)
	if thenErr != nil || nowErr != nil || !source.Rewritten(then, now) {
		return ""
	}
	return "it was truncated or rewritten during the comparison. Verify again"
}
