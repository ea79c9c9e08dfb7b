package status

import "slices"

// Verification is the comparison of every mirrored table with its copy.
type Verification struct {
	// Caveat, when set, says why the mirror could not be held at the Postgres
	// snapshot. A change that was still on its way then counts as a difference.
	Caveat string       `json:"caveat,omitempty"`
	Tables []Comparison `json:"tables"`
}

// Equal reports whether every table is the same on both sides.
func (v Verification) Equal() bool {
	return !slices.ContainsFunc(v.Tables, func(c Comparison) bool { return c.Problem != "" })
}

// Comparison is one table of a [Verification].
type Comparison struct {
	Table          string `json:"table"`
	PostgresRows   int64  `json:"postgres_rows"`
	ClickHouseRows int64  `json:"clickhouse_rows"`
	// Problem is empty when both sides are equal.
	Problem string `json:"problem,omitempty"`
	// Differing counts the rows that were found changed, missing or extra.
	// MoreDiffer is true when there were too many to look at them all.
	Differing  int64 `json:"differing"`
	MoreDiffer bool  `json:"more_differ"`
	// FirstKey and LastKey bound the rows that were found, with a value for each column of Key.
	Key      []string `json:"key,omitempty"`
	FirstKey []string `json:"first_key,omitempty"`
	LastKey  []string `json:"last_key,omitempty"`
}
