package status

// Disk is the room that the tables take.
type Disk struct {
	Tables []TableSize `json:"tables"`
	// GrowthSeconds is the time over which growth was measured, at most a day. At 0 it is not known yet.
	GrowthSeconds float64 `json:"growth_seconds"`
	// FreeBytes is the room left on the embedded store's disk, and 0 without an embedded server.
	FreeBytes int64 `json:"free_bytes"`
	// DaysUntilFull is left out unless the embedded servers' tables are growing.
	DaysUntilFull *float64 `json:"days_until_full,omitempty"`
}

// TableSize is one table on one engine, with its indexes, partitions and shards.
type TableSize struct {
	// Engine is postgres or clickhouse.
	Engine string `json:"engine"`
	Name   string `json:"name"`
	Bytes  int64  `json:"bytes"`
	// Rows is an estimate in Postgres, and includes unmerged versions in ClickHouse.
	Rows        int64   `json:"rows"`
	BytesPerDay float64 `json:"bytes_per_day"`
	// Compression is uncompressed over compressed bytes. It and Parts are ClickHouse's only.
	Compression float64 `json:"compression,omitempty"`
	Parts       int64   `json:"parts,omitempty"`
}
