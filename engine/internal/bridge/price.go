package bridge

import (
	"fmt"

	"github.com/citibike-tui/citibike-tui/engine/internal/translate"
)

// TupleCost is the foreign server's fdw_tuple_cost, against which the prices are set. It makes
// moving a row dearer than anything that Postgres could do with it.
const TupleCost = 0.2

const (
	queryCost = 1000
	// Sorting must cost something, or Postgres would ask for an order that it has no use for.
	orderedCost = 1100
	limitedCost = 500
	// Postgres takes costs within 1% as equal, so a small table is priced as one of minRows. A query
	// then gets the same plan on the first day as in the second year.
	minRows      = 100_000
	rowsPerGroup = 1000
	limitedRows  = 100
	columnWidth  = 8
)

// estimate is a made-up first line of a plan.
type estimate struct {
	cost  float64
	rows  int64
	width int
}

var refusedEstimate = estimate{cost: 1e12, rows: minRows, width: columnWidth}

func (e estimate) String() string {
	return fmt.Sprintf("ClickHouse  (cost=%.2f..%.2f rows=%d width=%d)", e.cost, e.cost, e.rows, e.width)
}

// price makes each piece of work cheaper in ClickHouse than its parts are with the rest done in
// Postgres. It ignores filters, so that no join looks larger than what goes into it.
func price(shape translate.Shape, columns int, sizes map[string]int64) estimate {
	e := estimate{cost: queryCost, rows: minRows, width: columns * columnWidth}
	for _, table := range shape.Tables {
		e.rows = max(e.rows, sizes[table])
	}
	if shape.Ordered {
		e.cost = orderedCost
	}
	switch {
	case shape.Grouped:
		e.rows /= rowsPerGroup
	case shape.Aggregate:
		e.rows = 1
	case shape.Parameterized && len(shape.Tables) == 1:
		// This may be a probe, to be run once for each row of a local table. Even one must not beat
		// a scan. It may also hold a constant such as now(), so it is not priced out of reach.
		e.cost += TupleCost * float64(e.rows)
	}
	if shape.Limit {
		e.cost, e.rows = limitedCost, min(e.rows, limitedRows)
	}
	return e
}
