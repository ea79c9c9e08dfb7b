package status

import "time"

// Slots lists every replication slot on the Postgres server.
type Slots struct {
	Slots []Slot `json:"slots"`
	// WALBytesPerSecond is how fast the server writes WAL, and so how fast a slot grows once nothing reads it.
	WALBytesPerSecond float64 `json:"wal_bytes_per_second"`
}

// Slot is one replication slot.
type Slot struct {
	Name string `json:"name"`
	// Ours is true for the mirror's slot.
	Ours             bool   `json:"ours"`
	Active           bool   `json:"active"`
	WALStatus        string `json:"wal_status"`
	RetainedBytes    int64  `json:"retained_bytes"`
	UnconfirmedBytes int64  `json:"unconfirmed_bytes"`
	// InactiveSince is known from Postgres 17 on, or when this process saw the slot's reader go.
	InactiveSince time.Time `json:"inactive_since,omitzero"`
	// BytesPerSecond is the trend of RetainedBytes over the last minute.
	BytesPerSecond float64 `json:"bytes_per_second"`
	// LimitBytes is max_slot_wal_keep_size, and 0 when there is no limit.
	LimitBytes int64 `json:"limit_bytes"`
	// SecondsToLimit is 0 when there is no limit or the slot is not growing.
	SecondsToLimit float64 `json:"seconds_to_limit"`
}
