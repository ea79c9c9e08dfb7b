package status

import "time"

// Marks is the newest polled_at at each of the three hops, and the backlog between them.
type Marks struct {
	Landing  time.Time `json:"landing,omitzero"`
	Postgres time.Time `json:"postgres,omitzero"`
	Mirror   time.Time `json:"mirror,omitzero"`
	// SyncBacklogRows have landed and are not yet in Postgres.
	SyncBacklogRows      int64   `json:"sync_backlog_rows"`
	SyncBacklogSeconds   float64 `json:"sync_backlog_seconds"`
	MirrorBacklogSeconds float64 `json:"mirror_backlog_seconds"`
	// LateSnapshots arrived behind the mark and were not copied.
	LateSnapshots int64 `json:"late_snapshots"`
}
