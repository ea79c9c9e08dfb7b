// Package pgsql gives the tree of Postgres's own parser, and SQL text for a tree.
//
// With cgo the parser is linked in. Without it the same parser runs as WebAssembly, whose first
// call takes seconds.
package pgsql

import (
	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Walk calls visit for each node below a tree or a part of one, parents first. It skips the
// children of a node for which visit returns false. visit may replace the node's content.
func Walk(root protoreflect.ProtoMessage, visit func(*pg.Node) bool) {
	walk(root.ProtoReflect(), visit)
}

func walk(message protoreflect.Message, visit func(*pg.Node) bool) {
	if node, ok := message.Interface().(*pg.Node); ok && (node == nil || !visit(node)) {
		return
	}
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil:
		case field.IsList():
			for i := range value.List().Len() {
				walk(value.List().Get(i).Message(), visit)
			}
		default:
			walk(value.Message(), visit)
		}
		return true
	})
}

// Names reads a dotted name, such as a function's or a column's. A star is an empty string.
func Names(parts []*pg.Node) []string {
	names := make([]string, len(parts))
	for i, part := range parts {
		names[i] = part.GetString_().GetSval()
	}
	return names
}

// Builtin reads a dotted name, and leaves out a leading pg_catalog.
func Builtin(parts []*pg.Node) []string {
	names := Names(parts)
	if len(names) == 2 && names[0] == "pg_catalog" {
		return names[1:]
	}
	return names
}
