package status

// Mirror is the state of route 4.
type Mirror struct {
	Tables []MirrorTable `json:"tables"`
	// LagSeconds is the time from commit to visible of the latest batch.
	LagSeconds float64 `json:"lag_seconds"`
	// NeedsResync says why the mirror cannot go on without a resync.
	NeedsResync string `json:"needs_resync,omitempty"`
}

// MirrorTable is one mirrored table.
type MirrorTable struct {
	Name  string `json:"name"`
	State string `json:"state"`
	// Copied is the finished share of a running copy, from 0 to 1.
	Copied float64 `json:"copied"`
	Error  string  `json:"error,omitempty"`
}
