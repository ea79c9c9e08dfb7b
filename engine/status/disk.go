package status

// Disk is the room that the tables take.
type Disk struct {
	Tables []TableSize `json:"tables"`
}

// TableSize is one table on one engine.
type TableSize struct {
	Engine string `json:"engine"`
	Name   string `json:"name"`
	Bytes  int64  `json:"bytes"`
}
