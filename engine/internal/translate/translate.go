// Package translate turns the Remote SQL of postgres_fdw into ClickHouse SQL with the same meaning.
//
// It works on the tree of Postgres's parser, gives each expression its Postgres type, and knows an
// allow-list of constructs. Anything else is a [Refusal], never a guess.
//
// postgres_fdw leaves implicit casts out of its text, so operands are promoted here by Postgres's
// rules. ClickHouse wraps around where Postgres raises an error or grows a number, so each exact
// number carries a bound on its size, which chooses a type that is wide enough or adds a check.
package translate

import (
	"fmt"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/pgsql"
	"github.com/citibike-tui/citibike-tui/engine/internal/translate/result"
)

// longestSQL is ClickHouse's default max_query_size, less room for the definitions.
const longestSQL = 255 << 10

// Statement is one SELECT for ClickHouse.
type Statement struct {
	// SQL is the exact text that ClickHouse receives.
	SQL     string
	Columns []result.Column
	Shape   Shape

	params map[int]kind
}

// Shape is what a statement's cost depends on.
type Shape struct {
	// Tables are the bare names of the tables that it reads.
	Tables []string
	// Aggregate is true with an aggregate or a GROUP BY, and Grouped only with the latter.
	Aggregate, Grouped       bool
	Filtered, Ordered, Limit bool
	// Parameterized is true with a $n, or with the placeholder that stands for one in an EXPLAIN.
	Parameterized bool
}

// Refusal is a construct to which ClickHouse cannot be made to give Postgres's meaning.
type Refusal struct {
	// Construct fits the sentence "... is computed by Postgres", as in "the function md5(text)".
	Construct string
}

func (r *Refusal) Error() string { return r.Construct + " has no exact translation for ClickHouse" }

// refuse unwinds to [caught], which spares each step of the descent an error to pass on.
func refuse(format string, args ...any) *Refusal {
	return &Refusal{Construct: fmt.Sprintf(format, args...)}
}

// caught turns a panic with a [Refusal] into the error of the function that defers it.
func caught(err *error) {
	switch p := recover().(type) {
	case nil:
	case *Refusal:
		*err = p
	default:
		panic(p)
	}
}

// Translate takes one SELECT, without the EXPLAIN or DECLARE before it. Every error is a [*Refusal].
func (c *Catalog) Translate(sql string) (*Statement, error) {
	tree, err := pgsql.Parse(sql)
	if err != nil {
		return nil, refuse("a statement that cannot be parsed (%v)", err)
	}
	if len(tree.Stmts) != 1 || tree.Stmts[0].Stmt.GetSelectStmt() == nil {
		return nil, refuse("anything but one SELECT")
	}
	n := tree.Stmts[0].Stmt.GetSelectStmt()
	plain, err := c.statement(n, nil)
	if err != nil || !plain.Shape.Aggregate {
		return plain, err
	}
	if alias := c.largest(n.FromClause[0]); alias != "" {
		if faster, err := c.statement(n, &early{alias: alias, partials: map[string]expr{}}); err == nil {
			return faster, nil
		}
	}
	return plain, nil
}

func (c *Catalog) statement(n *pg.SelectStmt, e *early) (_ *Statement, err error) {
	defer caught(&err)
	s := &Statement{params: map[int]kind{}}
	q := (&query{catalog: c, statement: s, early: e}).read(n)
	outputs := make([]string, len(q.targets))
	s.Columns = make([]result.Column, len(q.targets))
	for i, target := range q.targets {
		outputs[i], s.Columns[i] = target.output()
		s.Columns[i].Name = fmt.Sprint("c", i+1)
	}
	s.SQL = withDefinitions(checkLength(q.write(outputs, "\n")))
	return s, nil
}

func checkLength(sql string) string {
	if len(sql) > longestSQL {
		panic(refuse("a statement of more than %d kB", longestSQL>>10))
	}
	return sql
}

var definitions = []struct{ name, sql string }{
	{"pg_lead", db.CH("translate/functions.sql#pg_lead")},
	{"pg_decimals", db.CH("translate/functions.sql#pg_decimals")},
}

func withDefinitions(sql string) string {
	var used []string
	for _, d := range definitions {
		if strings.Contains(sql, d.name+"(") {
			used = append(used, d.sql[strings.Index(d.sql, "\n(")+1:]+" AS "+d.name)
		}
	}
	if used == nil {
		return sql
	}
	return "WITH " + strings.Join(used, ",\n") + "\n" + sql
}
