package status

import "time"

// Verdict says where a query's work was done.
type Verdict string

// The verdicts.
const (
	Pushed  Verdict = "pushed"  // every join and aggregate ran in ClickHouse
	Partial Verdict = "partial" // ClickHouse aggregated, and Postgres worked on those results
	Dragged Verdict = "dragged" // unaggregated rows crossed, to be filtered, joined or counted in Postgres
	Local   Verdict = "local"   // no foreign table took part
)

// Column is one column of a [Result].
type Column struct {
	Name string
	// Type is Postgres's name for a built-in type, such as int8 or timestamptz, and else empty.
	Type    string
	Numeric bool
}

// Result is a query's answer, and how it came about.
type Result struct {
	Columns []Column
	// Rows holds values as Postgres prints them. Nil is NULL.
	Rows [][]*string
	// RowCount is len(Rows), or the number of rows written when they were streamed.
	RowCount int64
	// Truncated says that the query has more rows than were read.
	Truncated bool
	// Elapsed is the time of the one execution that returned the rows.
	Elapsed time.Duration

	// SearchPath is the one that the rows came by.
	SearchPath string
	// Transport is bridge or pg_clickhouse, and empty when route 5 was not used.
	Transport string
	// Ran is the statement that Postgres got. It differs from the one typed after a rewrite.
	Ran     string
	Verdict Verdict
	// Cause says what kept work in Postgres, and Fix what to do about it.
	Cause, Fix string
	// RemoteSQL holds each statement that ClickHouse got, in its dialect.
	RemoteSQL []string
	// Plan is the plan tree, a line each.
	Plan []string
	// RowsCrossed counts the rows that came from ClickHouse. It is nil until measured.
	RowsCrossed *int64
	// Simulated says that the answer draws on trips that a model made up.
	Simulated bool
	// Notes tells of rewrites, and of why a query ran locally against the caller's wish.
	Notes []string
}

// Agreement says whether the two paths gave the same answer.
type Agreement string

// The outcomes of a comparison. Row order and the last digits of fractions do not count.
const (
	Match        Agreement = "match"
	Differ       Agreement = "differ"       // although the mirror had caught up and the data stood still
	Lagging      Agreement = "lagging"      // the mirror is behind, or the data changed between the runs
	Inconclusive Agreement = "inconclusive" // an answer was cut off, or both ran in Postgres
)

// BothPaths is one query run on both paths.
type BothPaths struct {
	Remote, Local Result
	// Speedup is the local time over the remote time.
	Speedup   float64
	Agreement Agreement
	// Detail says it in a sentence, with the first difference if there is one.
	Detail string
}

// Preset is a ready-made query.
type Preset struct {
	// Name is stable, such as counter-example.
	Name, Title, About, SQL string
	// Simulated says that it reads trips that a model made up.
	Simulated bool
}

// Relation is a table or view that queries can read.
type Relation struct {
	Schema, Name string
	Columns      []string
}
