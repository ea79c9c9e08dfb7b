package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var workNames = map[work]string{
	filtering: "filter", joining: "join", aggregating: "aggregate", windowing: "window function",
	deduplicating: "search for duplicates", picking: "sort for the LIMIT", probing: "subquery",
}

const aggregateFirst = "Aggregate first, in a subquery over the foreign tables alone, so that few rows cross."

// explain gives the cause and the fix for the work that Postgres kept. Where only aggregated rows
// cross there is little to gain, so there is no fix.
func explain(verdict status.Verdict, s step, declined []string) Judgement {
	cause, fix := s.reason(declined)
	if verdict != status.Dragged {
		fix = ""
	}
	return Judgement{verdict, cause, fix}
}

func (s step) reason(declined []string) (cause, fix string) {
	ran := "so the " + workNames[s.work] + " ran in Postgres"
	if table := s.node.find((*Node).localTable); table != nil && (s.work == joining || s.work == probing) {
		return fmt.Sprintf("%s.%s is local, %s", table.Schema, table.Relation, ran), useForeignTwin(table)
	}
	switch {
	case s.work == filtering:
		return "the filter " + brief(s.node.Filter) + " cannot be sent to ClickHouse, so it ran in Postgres",
			"Filter on columns and constants with immutable functions, or apply this filter to aggregated rows."
	case s.work == windowing:
		return "window functions are not sent to ClickHouse, so this one ran in Postgres", aggregateFirst
	case len(declined) > 0:
		return fmt.Sprintf("ClickHouse cannot give %s the same meaning, %s", strings.Join(declined, " or "), ran),
			"Write it another way, or apply it in an outer query to rows that are aggregated already."
	case s.work == probing:
		return "the subquery is consulted row by row, so it ran in Postgres", "Write it as a join of foreign tables."
	case s.work == deduplicating:
		return "DISTINCT and set operations are not sent to ClickHouse, " + ran, "Use GROUP BY on the same columns."
	case s.work == picking:
		return "the order " + brief(s.node.find((*Node).hasSortKey).SortKey...) + " was not sent to ClickHouse, " + ran,
			"Order by plain columns, or narrow the rows with a filter."
	case s.work == joining:
		return s.node.joinReason(ran)
	default:
		return s.node.aggregateReason(ran)
	}
}

func (n *Node) hasSortKey() bool { return n.Type == "Sort" || n.Type == "Incremental Sort" }

func useForeignTwin(table *Node) string {
	if table.Schema == db.Schema && slices.Contains([]string{"stations", "station_status", "sim_trips", "trip_history"}, table.Relation) {
		return fmt.Sprintf("Write %[1]s without its schema, so that search_path finds %[2]s.%[1]s.", table.Relation, db.ForeignSchema)
	}
	return fmt.Sprintf("Mirror %s.%s (mirror.tables) and write it without its schema, or aggregate the foreign tables in a subquery first.", table.Schema, table.Relation)
}

func (n *Node) joinReason(ran string) (cause, fix string) {
	computed := func(n *Node) bool {
		return n.aggregated() || slices.Contains([]string{"Function Scan", "Values Scan", "CTE Scan", "Subquery Scan", "Append"}, n.Type)
	}
	switch {
	case n.JoinType == "Semi" || n.JoinType == "Anti":
		return "this EXISTS, IN or anti-join is not sent to ClickHouse, " + ran, "Write it as an inner or left join, or compare with a list of values."
	case n.find(computed) != nil:
		return "one side of the join is a subquery or a list of values, " + ran, "Join the foreign tables themselves and group afterwards, or aggregate the other side in a subquery too."
	}
	return fmt.Sprintf("the join on %s was not sent to ClickHouse, so it ran in Postgres", brief(n.joinCondition())), "Write it as JOIN ... ON equal columns of one type, and not as IN (SELECT ...) or EXISTS."
}

func (n *Node) joinCondition() string {
	conditions := slices.DeleteFunc([]string{n.HashCond, n.MergeCond, n.JoinFilter}, func(c string) bool { return c == "" })
	if len(conditions) == 0 {
		return "no condition"
	}
	return strings.Join(conditions, " AND ")
}

func (n *Node) aggregateReason(ran string) (cause, fix string) {
	switch {
	case n.find((*Node).aggregated) != nil:
		return "ClickHouse's results are aggregated again, " + ran, aggregateFirst
	case n.GroupingSets != nil:
		return "ROLLUP, CUBE and GROUPING SETS are not sent to ClickHouse, " + ran, "Use a plain GROUP BY in a subquery, and roll its results up."
	case n.find(func(n *Node) bool { return n.Type == "Append" || n.Type == "Merge Append" }) != nil:
		return "the aggregate is over a UNION, so it ran in Postgres", "Aggregate each part of the UNION first."
	case n.find(func(n *Node) bool { return n.Type == "Subquery Scan" || n.Type == "CTE Scan" || n.Type == "Limit" }) != nil:
		return "the aggregate is over a subquery that Postgres plans by itself, so it ran in Postgres", "Aggregate the foreign tables directly."
	}
	what := "the aggregate"
	calls := slices.DeleteFunc(slices.Clone(n.Output), func(e string) bool {
		return !strings.Contains(e, "(") || slices.Contains(n.GroupKey, e) || slices.Contains(n.GroupKey, strings.TrimSuffix(e[1:], ")"))
	})
	if len(calls) > 0 {
		what += " " + brief(calls...)
	}
	if len(n.GroupKey) > 0 {
		what += " by " + brief(n.GroupKey...)
	}
	return what + " was not sent to ClickHouse, so it ran in Postgres",
		"GROUP BY plain columns or date_trunc in a subquery, with count, sum, avg, min or max, and apply other functions to its results."
}

// brief keeps a cause to a few lines, whatever the query's size.
func brief(expressions ...string) string {
	const longest = 160
	text := []rune(strings.Join(expressions, ", "))
	if len(text) > longest {
		return string(text[:longest]) + "…"
	}
	return string(text)
}
