package plan

import (
	"slices"

	"github.com/citibike-tui/citibike-tui/engine/status"
)

// work is what Postgres does to rows, beyond sorting and formatting them.
type work int

const (
	none work = iota
	filtering
	joining
	aggregating
	windowing
	deduplicating
	picking // the first rows of a sort
	probing // a subquery that is consulted for each row
)

// step is the first work that Postgres does on some rows, and the node that does it.
type step struct {
	work work
	node *Node
}

// crossing is a foreign scan and what happens first to its rows.
type crossing struct {
	scan *Node
	step
}

// work is what the node does to the rows of its inputs, before any filter of its own.
func (n *Node) work() work {
	switch n.Type {
	case "Nested Loop", "Hash Join", "Merge Join", "Recursive Union":
		return joining
	case "Aggregate", "Group":
		return aggregating
	case "WindowAgg":
		return windowing
	case "Unique", "SetOp":
		return deduplicating
	case "Limit":
		if slices.ContainsFunc(n.Children, func(c *Node) bool { return c.isInput() && c.sorts() }) {
			return picking
		}
	}
	return none
}

func (n *Node) sorts() bool {
	if n.Type == "Result" {
		return slices.ContainsFunc(n.Children, (*Node).sorts)
	}
	return n.Type == "Sort" || n.Type == "Incremental Sort"
}

// tracer follows rows from each foreign scan up to the first work on them.
type tracer struct {
	ctes      map[string]*Node
	seen      map[traced]bool // a CTE can be read many times, and by itself
	crossings []crossing
}

type traced struct {
	node *Node
	work work
}

func trace(root *Node) []crossing {
	t := tracer{ctes: map[string]*Node{}, seen: map[traced]bool{}}
	t.descend(root, step{})
	return t.crossings
}

func (t *tracer) descend(n *Node, above step) {
	if t.seen[traced{n, above.work}] {
		return
	}
	t.seen[traced{n, above.work}] = true
	if n.Filter != "" {
		above = step{filtering, n}
	}
	if n.remote() {
		t.crossings = append(t.crossings, crossing{n, above})
	}
	// Cutting an answer short is formatting, so it does not hide the work above it.
	if w := n.work(); w != none && (w != picking || above.work == none) {
		above = step{w, n}
	}
	for _, child := range n.Children {
		switch child.Relationship {
		case "SubPlan":
			t.descend(child, step{probing, n})
		case "InitPlan":
			t.ctes[child.SubplanName] = child
			t.descend(child, step{})
		default:
			t.descend(child, above)
		}
	}
	if cte := t.ctes["CTE "+n.CTEName]; cte != nil && n.Type == "CTE Scan" {
		t.descend(cte, above)
	}
}

// Judgement is a verdict. Cause and Fix are empty when it is pushed or local.
type Judgement struct {
	Verdict    status.Verdict
	Cause, Fix string
}

// Judge reads the verdict from a plan. Declined lists the constructs that the transport would not
// translate while the plan was made, if it tells.
func Judge(root *Node, declined []string) Judgement {
	crossings := trace(root)
	if len(crossings) == 0 {
		return Judgement{Verdict: status.Local}
	}
	for _, c := range crossings {
		if c.work != none && !c.scan.aggregated() {
			return explain(status.Dragged, c.step, declined)
		}
	}
	for _, c := range crossings {
		if c.work != none && c.work != picking {
			return explain(status.Partial, c.step, declined)
		}
	}
	// What is left is a remote subquery whose value serves work on other rows.
	if n := root.find(func(n *Node) bool { return n.work() == joining || n.work() == aggregating }); n != nil {
		return explain(status.Partial, step{n.work(), n}, declined)
	}
	return Judgement{Verdict: status.Pushed}
}
