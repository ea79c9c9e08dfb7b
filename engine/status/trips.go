package status

import "time"

// Trips is the state of route 3.
type Trips struct {
	// Mark is the newest snapshot that has been turned into trips.
	Mark time.Time `json:"mark,omitzero"`
}
