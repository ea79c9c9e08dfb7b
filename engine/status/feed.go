package status

import "time"

// Feed is the state of route 1's refreshable materialized views.
type Feed struct {
	Views []View `json:"views"`
	// AgeSeconds is the time since the newest snapshot's polled_at.
	AgeSeconds float64 `json:"age_seconds"`
}

// View is one refreshable materialized view.
type View struct {
	Name        string    `json:"name"`
	State       string    `json:"state"`
	LastSuccess time.Time `json:"last_success,omitzero"`
	Seconds     float64   `json:"seconds"`
	NextRefresh time.Time `json:"next_refresh,omitzero"`
	Rows        int64     `json:"rows"`
	Error       string    `json:"error,omitempty"`
}
