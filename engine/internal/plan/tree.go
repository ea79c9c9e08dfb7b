package plan

import (
	"cmp"
	"strings"
)

// Tree draws the plan, a line each. It leaves out costs, which are made up for foreign scans.
func (n *Node) Tree() []string { return n.draw(nil, "", "") }

func (n *Node) draw(lines []string, first, rest string) []string {
	lines = append(lines, first+n.title())
	indent := rest + "  "
	if len(n.Children) > 0 {
		indent = rest + "│ "
	}
	for _, detail := range [][2]string{
		{"Group by", strings.Join(n.GroupKey, ", ")}, {"Sort by", strings.Join(n.SortKey, ", ")},
		{"On", cmp.Or(n.HashCond, n.MergeCond, n.IndexCond)}, {"Join filter", n.JoinFilter},
		{"Filter", n.Filter}, {"Remote SQL", n.RemoteSQL},
	} {
		if detail[1] != "" {
			lines = append(lines, indent+detail[0]+": "+detail[1])
		}
	}
	for i, child := range n.Children {
		if i < len(n.Children)-1 {
			lines = child.draw(lines, rest+"├─ ", rest+"│  ")
		} else {
			lines = child.draw(lines, rest+"└─ ", rest+"   ")
		}
	}
	return lines
}

func (n *Node) title() string {
	title := n.Type
	if n.SubplanName != "" {
		title = n.SubplanName + ": " + title
	}
	if n.JoinType != "" && n.JoinType != "Inner" {
		title += " (" + strings.ToLower(n.JoinType) + ")"
	}
	if n.Index != "" {
		title += " using " + n.Index
	}
	switch {
	case n.Relations != "":
		title += ": " + n.Relations
	case n.Relation != "":
		title += " on " + n.Schema + "." + n.Relation
	case n.CTEName != "":
		title += " on " + n.CTEName
	}
	if n.Alias != "" && n.Alias != n.Relation && n.Alias != n.CTEName {
		title += " " + n.Alias
	}
	if n.remote() {
		title += " [ClickHouse]"
	}
	return title
}
