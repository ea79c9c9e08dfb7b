package status

import "time"

// Churn is how often the rows of stations are rewritten.
type Churn struct {
	// Versions counts unmerged row versions in ClickHouse, and Stations the live rows.
	Versions int64 `json:"versions"`
	Stations int64 `json:"stations"`
	Parts    int64 `json:"parts"`
	// Updates and DeadTuples are Postgres's own statistics.
	Updates    int64 `json:"updates"`
	DeadTuples int64 `json:"dead_tuples"`

	// Logged is false on an adopted deployment, which has no log of versions to give the fields below.
	Logged bool `json:"logged"`
	// LastHour counts the rewrites of the last hour, and Needless those of them that changed nothing.
	LastHour int64 `json:"last_hour"`
	Needless int64 `json:"needless"`
	// PerMinute holds the rewrites in each of the last 60 minutes, oldest first.
	PerMinute   []int64   `json:"per_minute"`
	MostChanged []Changed `json:"most_changed"`
	// Rewriting is true while the demo has been asked to rewrite every station at every sync.
	Rewriting bool `json:"rewriting"`
}

// Changed is a station and the number of times that it was rewritten.
type Changed struct {
	Name     string `json:"name"`
	Versions int64  `json:"versions"`
}

// StationVersion is one rewrite of a station's row. A needless one has no changes.
type StationVersion struct {
	At      time.Time `json:"at"`
	Changes []Change  `json:"changes"`
}

// Change is one column before and after a rewrite. Nil is NULL.
type Change struct {
	Column string  `json:"column"`
	Old    *string `json:"old"`
	New    *string `json:"new"`
}
