// Package translate turns the Remote SQL of postgres_fdw into ClickHouse SQL with the same meaning.
//
// It works on the tree of Postgres's parser, gives each expression its Postgres type, and knows an
// allow-list of constructs. Anything else is a [Refusal], never a guess.
package translate

import (
	"github.com/ClickHouse/ch-go"

	"github.com/citibike-tui/citibike-tui/engine/internal/translate/result"
)

// Statement is one SELECT for ClickHouse.
type Statement struct {
	// SQL is the exact text that ClickHouse receives.
	SQL     string
	Columns []result.Column
	Shape   Shape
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

// Translate takes one SELECT, without the EXPLAIN or DECLARE before it. Every error is a [*Refusal].
func (c *Catalog) Translate(string) (*Statement, error) {
	return nil, &Refusal{Construct: "this query"}
}

// Query binds the text values of $1, $2 and so on, of which nil is NULL. The query calls each for
// every block that has rows. A block is valid only during that call.
func (s *Statement) Query(_ [][]byte, _ func(*result.Block) error) (ch.Query, error) {
	return ch.Query{Body: s.SQL}, nil
}

// Failure gives Postgres's SQLSTATE and message for an error of a running query that Postgres
// would have raised too, such as a division by zero.
func Failure(error) (code, message string, ok bool) { return "", "", false }
