package status

import "time"

// Feed is the state of route 1's refreshable materialized views.
type Feed struct {
	Views []View `json:"views"`
	// Newest is the polled_at of the newest snapshot that has landed, and AgeSeconds the time since.
	Newest     time.Time `json:"newest,omitzero"`
	AgeSeconds float64   `json:"age_seconds"`
	// Recorded is true for a folder of files, whose age says nothing about its health.
	Recorded bool `json:"recorded"`
	// PlayingHistory is true while a new demo loads its history, whose age says nothing either.
	PlayingHistory bool `json:"playing_history"`
	// Stalled is true while the demo has been asked to show a stalled feed.
	Stalled bool `json:"stalled"`
}

// View is one refreshable materialized view.
type View struct {
	Name string `json:"name"`
	// State is one of the View constants.
	State       string    `json:"state"`
	LastSuccess time.Time `json:"last_success,omitzero"`
	Seconds     float64   `json:"seconds"`
	NextRefresh time.Time `json:"next_refresh,omitzero"`
	// Rows is what the latest refresh wrote. It is 0 for a status file that has not changed.
	Rows int64 `json:"rows"`
	// LeftOut counts the rows of the newest file that had no usable station_id.
	LeftOut int64  `json:"left_out"`
	Error   string `json:"error,omitempty"`
}

// The states of a [View].
const (
	ViewOK         = "ok"
	ViewRefreshing = "refreshing"
	ViewFailed     = "failed"
	ViewStopped    = "stopped"
	ViewMissing    = "missing"
)
