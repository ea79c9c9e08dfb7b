package status

// Churn is how often the rows of stations are rewritten.
type Churn struct {
	// Versions counts unmerged row versions in ClickHouse, and Stations the live rows.
	Versions int64 `json:"versions"`
	Stations int64 `json:"stations"`
	Parts    int64 `json:"parts"`
	// Updates and DeadTuples are Postgres's own statistics.
	Updates    int64 `json:"updates"`
	DeadTuples int64 `json:"dead_tuples"`
	// LastHour counts the rewrites of the last hour.
	LastHour    int64     `json:"last_hour"`
	MostChanged []Changed `json:"most_changed"`
}

// Changed is a station and the number of times that it was rewritten.
type Changed struct {
	Name     string `json:"name"`
	Versions int64  `json:"versions"`
}
