// Package plan reads Postgres's EXPLAIN (VERBOSE, FORMAT JSON) and says where a query's work is done.
//
// A Foreign Scan is the border: all beneath it happens in ClickHouse, and all above it in Postgres.
// So a verdict follows from two things for each such scan: whether its rows are aggregated already,
// and what Postgres does to them on their way up. Nothing here talks to a server, and the plans of
// postgres_fdw and of pg_clickhouse are read alike.
package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

// Node is one step of a plan. The figures are 0 unless the plan was executed.
type Node struct {
	Type         string `json:"Node Type"`
	Relationship string `json:"Parent Relationship"`
	SubplanName  string `json:"Subplan Name"`
	CTEName      string `json:"CTE Name"`
	JoinType     string `json:"Join Type"`
	Schema       string
	Relation     string `json:"Relation Name"`
	Alias        string
	Index        string `json:"Index Name"`
	// Relations describes a join or an aggregate that a foreign scan stands for.
	Relations string
	RemoteSQL string `json:"Remote SQL"`

	Filter     string
	JoinFilter string   `json:"Join Filter"`
	HashCond   string   `json:"Hash Cond"`
	MergeCond  string   `json:"Merge Cond"`
	IndexCond  string   `json:"Index Cond"`
	GroupKey   []string `json:"Group Key"`
	SortKey    []string `json:"Sort Key"`
	// GroupingSets is there for ROLLUP, CUBE and GROUPING SETS.
	GroupingSets json.RawMessage `json:"Grouping Sets"`
	Output       []string

	// Rows and Removed are averages per loop.
	Rows    float64 `json:"Actual Rows"`
	Removed float64 `json:"Rows Removed by Filter"`
	Loops   float64 `json:"Actual Loops"`

	Children []*Node `json:"Plans"`
}

// Parse returns the root of a plan.
func Parse(explain []byte) (*Node, error) {
	var statements []struct{ Plan *Node }
	if err := json.Unmarshal(explain, &statements); err != nil {
		return nil, fmt.Errorf("read the plan: %w", err)
	}
	if len(statements) == 0 || statements[0].Plan == nil {
		return nil, errors.New("read the plan: EXPLAIN gave none")
	}
	return statements[0].Plan, nil
}

// all yields the node and everything beneath it, parents first.
func (n *Node) all() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.visit(yield) }
}

func (n *Node) visit(yield func(*Node) bool) bool {
	return yield(n) && !slices.ContainsFunc(n.Children, func(child *Node) bool { return !child.visit(yield) })
}

func (n *Node) find(match func(*Node) bool) *Node {
	for node := range n.all() {
		if match(node) {
			return node
		}
	}
	return nil
}

// remote is false for the foreign tables of other servers. A pushed join or aggregate names no schema.
func (n *Node) remote() bool {
	return n.RemoteSQL != "" && (n.Schema == "" || n.Schema == db.ForeignSchema)
}

func (n *Node) localTable() bool { return n.Relation != "" && !n.remote() }

func (n *Node) aggregated() bool {
	return strings.HasPrefix(n.Relations, "Aggregate on") || strings.HasPrefix(n.RemoteSQL, "SELECT DISTINCT")
}

// RemoteStatements lists what the foreign scans send, in the plan's order.
func (n *Node) RemoteStatements() []string {
	var statements []string
	for node := range n.all() {
		if node.remote() {
			statements = append(statements, node.RemoteSQL)
		}
	}
	return statements
}

// Reads reports whether the plan reads a table of that bare name, on either engine.
func (n *Node) Reads(table string) bool {
	return n.find(func(node *Node) bool {
		words := strings.FieldsFunc(node.Relations, func(r rune) bool { return strings.ContainsRune(" ().", r) })
		return node.Relation == table || slices.Contains(words, table)
	}) != nil
}

// Crossed counts the rows that came from ClickHouse, in a plan that was executed. Those that a
// filter then threw away crossed too.
func (n *Node) Crossed() int64 {
	var rows float64
	for node := range n.all() {
		if node.remote() {
			rows += (node.Rows + node.Removed) * node.Loops
		}
	}
	return int64(math.Round(rows))
}

// CrossesOnlyTheAnswer reports whether the rows that cross are exactly as many as the result has.
func (n *Node) CrossesOnlyTheAnswer() bool {
	// A value that Postgres works out by itself, such as the time an hour ago, changes nothing.
	children := slices.DeleteFunc(slices.Clone(n.Children), func(c *Node) bool {
		return c.Relationship == "InitPlan" && c.find((*Node).remote) == nil
	})
	switch {
	case n.Filter != "" || len(children) > 1:
		return false
	case len(children) == 0:
		return n.remote()
	}
	keepsRows := []string{"Sort", "Incremental Sort", "Subquery Scan", "Materialize", "Result"}
	return slices.Contains(keepsRows, n.Type) && children[0].isInput() && children[0].CrossesOnlyTheAnswer()
}

// isInput is false for a subquery, whose result its parent uses as a value.
func (n *Node) isInput() bool { return n.Relationship != "InitPlan" && n.Relationship != "SubPlan" }
