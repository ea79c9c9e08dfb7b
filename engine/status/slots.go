package status

// Slots lists every replication slot on the Postgres server.
type Slots struct {
	Slots []Slot `json:"slots"`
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
	// BytesPerSecond is the trend of RetainedBytes.
	BytesPerSecond float64 `json:"bytes_per_second"`
	// LimitBytes is max_slot_wal_keep_size, and 0 when there is no limit.
	LimitBytes int64 `json:"limit_bytes"`
	// SecondsToLimit is 0 when there is no limit or the slot is not growing.
	SecondsToLimit float64 `json:"seconds_to_limit"`
}
