package status

// Mirror is the state of route 4.
type Mirror struct {
	Tables []MirrorTable `json:"tables"`
	// LagSeconds is the time from commit to visible of the latest batch.
	LagSeconds float64 `json:"lag_seconds"`
	// NeedsResync says why the mirror cannot go on without a resync.
	NeedsResync string `json:"needs_resync,omitempty"`
}

// The states of a [MirrorTable].
const (
	TableStreaming = "streaming"
	TableCopying   = "copying" // an older copy, if there is one, can still be read
	TablePaused    = "paused"  // nothing reads the slot
	TableStopped   = "stopped" // Error says what to do
)

// MirrorTable is one mirrored table.
type MirrorTable struct {
	Name  string `json:"name"`
	State string `json:"state"`
	// Rows counts the row versions in ClickHouse, superseded ones included.
	Rows int64 `json:"rows"`
	// Copied is the finished share of a running copy, from 0 to 1.
	Copied float64 `json:"copied"`
	// Clamped counts the values that ClickHouse cannot hold exactly.
	Clamped int64 `json:"clamped"`
	// Note says why the table is being copied, or what else a user should know of it.
	Note  string `json:"note,omitempty"`
	Error string `json:"error,omitempty"`
}
