package factsync

import "github.com/citibike-tui/citibike-tui/engine/internal/db"

// Mirrored says how route 4's driver keeps the pipeline's tables in ClickHouse.
type Mirrored struct {
	// Prefix goes before a table's bare name.
	Database, Prefix string
	// Version is the column that orders a row's versions, and Live the condition that one is no deletion.
	Version, Live string
}

// Usual is the way of the builtin driver and of PeerDB.
var Usual = Mirrored{Database: db.Schema, Version: "_peerdb_version", Live: "_peerdb_is_deleted = 0"}
