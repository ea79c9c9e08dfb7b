package status

import "time"

// Station is a station with its availability in the newest snapshot.
type Station struct {
	Key int64
	ID  string
	// Name is empty for a station that has reported but is not listed.
	Name string
	// Located says that the station has a geom, which Lat and Lon are from.
	Located  bool
	Lat, Lon float64
	// A count is nil when the feed gave none.
	Capacity, Bikes, EBikes, Docks *int
	// Closed says that the feed reports the station as not installed or not renting.
	Closed bool
}

// StationDetail is what is known of one station. Each part fails by itself.
type StationDetail struct {
	Day        Pane[StationDay]
	Neighbours Pane[[]Neighbour]
	// Versions has the newest first.
	Versions Pane[[]StationVersion]
}

// StationDay is a station's availability over the 24 hours up to the newest snapshot.
type StationDay struct {
	// Samples has the oldest first.
	Samples []Availability
	// Verdict is pushed, or local with the reason in Note.
	Verdict Verdict
	Note    string
	Elapsed time.Duration
}

// Availability is one observation of a station.
type Availability struct {
	At                   time.Time
	Bikes, EBikes, Docks int
}

// Neighbour is a nearby station that has bikes to rent.
type Neighbour struct {
	Key    int64
	Name   string
	Meters float64
	Bikes  int
}
