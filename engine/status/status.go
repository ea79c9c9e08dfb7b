// Package status holds what the console's panes show, as plain data.
//
// The JSON form of [Status] is what `citibike-tui status --json` prints. Its field names are stable;
// later releases only add to them. A time that is not known is left out.
package status

import "time"

// Status is one look at the whole pipeline.
type Status struct {
	At       time.Time `json:"at"`
	Store    Store     `json:"store"`
	Servers  []Server  `json:"servers"`
	Routes   []Route   `json:"routes"`
	Warnings []Warning `json:"warnings"`

	Feed   Pane[Feed]   `json:"feed"`
	Marks  Pane[Marks]  `json:"marks"`
	Slots  Pane[Slots]  `json:"slots"`
	Churn  Pane[Churn]  `json:"churn"`
	Trips  Pane[Trips]  `json:"trips"`
	Mirror Pane[Mirror] `json:"mirror"`
	Disk   Pane[Disk]   `json:"disk"`
	Loads  Pane[[]Load] `json:"loads"`
}

// Store says which deployment this is and what this process may do to it.
type Store struct {
	Feed string `json:"feed"`
	// MadeUp is true when the feed is the demo.
	MadeUp bool `json:"made_up"`
	// Adopted is true for a deployment that someone else built.
	Adopted  bool `json:"adopted"`
	ReadOnly bool `json:"read_only"`
	// Leader is true when this process runs the routes.
	Leader    bool   `json:"leader"`
	Scheduler string `json:"scheduler"`
	Driver    string `json:"mirror_driver"`
	// TearingDown is true from the first step of a teardown until a route is started again.
	TearingDown bool   `json:"tearing_down"`
	DataDir     string `json:"data_dir,omitempty"`
}

// Server is Postgres or ClickHouse.
type Server struct {
	Name     string `json:"name"`
	Embedded bool   `json:"embedded"`
	Address  string `json:"address"`
	Up       bool   `json:"up"`
	Version  string `json:"version,omitempty"`
	Error    string `json:"error,omitempty"`
}

// Pane is the last answer of one probe. When the probe fails, Value and At stay as they were, and
// Error says why the pane is stale. At is zero until the first answer.
type Pane[T any] struct {
	Value T         `json:"value"`
	At    time.Time `json:"at,omitzero"`
	Error string    `json:"error,omitempty"`
	// SQL is the text of the statements behind the pane.
	SQL []string `json:"-"`
}

// Stale reports whether the latest probe failed.
func (p Pane[T]) Stale() bool { return p.Error != "" }

// Warning is something that needs a person. Any warning makes `status --check` exit 1.
type Warning struct {
	// Kind is one of server, route, slot_lost, feed_age, backlog, retained_wal and churn.
	Kind string `json:"kind"`
	// Subject names the server, route or slot, where the kind has one.
	Subject string `json:"subject,omitempty"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
}

// The kinds of [Warning].
const (
	WarnServer      = "server"
	WarnRoute       = "route"
	WarnSlotLost    = "slot_lost"
	WarnFeedAge     = "feed_age"
	WarnBacklog     = "backlog"
	WarnRetainedWAL = "retained_wal"
	WarnChurn       = "churn"
)
