package status

import "time"

// Load is the progress of one running `citibike-tui load`, in any process.
type Load struct {
	Table     string    `json:"table"`
	StartedAt time.Time `json:"started_at"`
	// Phase is one of staging, merging and mirroring.
	Phase string `json:"phase"`
	// File is the earliest file that is not merged yet, and is empty while mirroring.
	File string `json:"file,omitempty"`
	// Files counts each data file inside an archive.
	Files     int `json:"files"`
	FilesDone int `json:"files_done"`
	// Rows have been read so far.
	Rows          int64   `json:"rows"`
	RowsPerSecond float64 `json:"rows_per_second"`
	// Fraction estimates how much of the work in Postgres is done, from 0 to 1. It never falls.
	Fraction float64 `json:"fraction"`
	// SecondsLeft is an estimate too, and is 0 while there is none.
	SecondsLeft float64 `json:"seconds_left,omitempty"`
}

// The phases of a [Load].
const (
	LoadStaging   = "staging"
	LoadMerging   = "merging"
	LoadMirroring = "mirroring"
)

// LoadReport is what a load did.
type LoadReport struct {
	Table string
	// Files lists those that were merged, in that order.
	Files []LoadedFile
	// Mirrored is true when the rows can be read in ClickHouse.
	Mirrored bool
	// Notes name what was passed over, and why the rows are not in ClickHouse.
	Notes []string
}

// LoadedFile is what one file did to the table.
type LoadedFile struct {
	Name string
	// Rows were read. Each was inserted, updated a row, or was skipped for changing nothing.
	Rows, Inserted, Updated, Skipped int64
	// Deleted counts the table's rows that made way.
	Deleted int64
	// Notes name every change of columns, and whatever was replaced, assumed or left out.
	Notes []string
}
