package gbfs

import (
	"encoding/json"
	"fmt"
	"strconv"
	"sync"
	"time"
)

const (
	// Live is the demo's last frame, which always shows the present.
	Live = "live"

	demoZone = "America/New_York"
	// The demo opens with history, so that the charts have something to show.
	historySpan = 2 * time.Hour
	historyStep = 2 * time.Minute
	// changeEvery is the time from one station's change to the next one's.
	changeEvery = 20 * time.Minute
)

// Demo is a made-up system in the shape of New York. Every file is a function of the seed and the
// time alone, so a restart carries on with the same bikes in the same docks.
type Demo struct {
	seed uint64
	now  func() time.Time
	city []station

	mu      sync.Mutex
	traffic *traffic
	stalled time.Time
}

// NewDemo lays out the city for a seed.
func NewDemo(seed uint64) *Demo {
	return &Demo{seed: seed, now: time.Now, city: layOut(seed)}
}

// Zone implements [Reel].
func (d *Demo) Zone() string { return demoZone }

// Next implements [Reel]. The frames are two hours of history, named by their Unix time, and then [Live].
func (d *Demo) Next(frame string) (string, bool) {
	if frame == Live {
		return "", false
	}
	now := d.now()
	next := now.Add(-historySpan).Truncate(historyStep)
	if seconds, err := strconv.ParseInt(frame, 10, 64); err == nil && seconds >= next.Unix() {
		next = time.Unix(seconds, 0).Add(historyStep)
	}
	if !next.Before(now) {
		return Live, true
	}
	return strconv.FormatInt(next.Unix(), 10), true
}

// Stall makes the live frame stand still, as when a publisher's exporter hangs behind a web server
// that still answers, or lets it move again.
func (d *Demo) Stall(on bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case !on:
		d.stalled = time.Time{}
	case d.stalled.IsZero():
		d.stalled = d.now()
	}
}

type stationInformation struct {
	ID        string  `json:"station_id"`
	Name      string  `json:"name"`
	ShortName string  `json:"short_name"`
	Lat       float64 `json:"lat"`
	Lon       float64 `json:"lon"`
	Capacity  int     `json:"capacity"`
	RegionID  string  `json:"region_id"`
}

// Stations implements [Reel]. Three stations at a time stand a few metres off their place, for
// road works, and every twenty minutes the works move on from one of them.
func (d *Demo) Stations() ([]byte, error) {
	now := d.now()
	list := make([]stationInformation, len(d.city))
	for i, s := range d.city {
		list[i] = s.stationInformation
	}
	turn := uint64(now.Unix() / int64(changeEvery.Seconds()))
	for back := range uint64(3) {
		moved := &list[newRand(d.seed, turn-back).IntN(len(list))]
		moved.Name += " (temporary)"
		moved.Lat = round6(moved.Lat + 0.0002)
	}
	return file(now, list)
}

type stationStatus struct {
	ID            string `json:"station_id"`
	Bikes         int    `json:"num_bikes_available"`
	Ebikes        int    `json:"num_ebikes_available"`
	BikesDisabled int    `json:"num_bikes_disabled"`
	Docks         int    `json:"num_docks_available"`
	DocksDisabled int    `json:"num_docks_disabled"`
	Installed     bool   `json:"is_installed"`
	Renting       bool   `json:"is_renting"`
	Returning     bool   `json:"is_returning"`
	LastReported  int64  `json:"last_reported"`
}

// Status implements [Reel].
func (d *Demo) Status(frame string) ([]byte, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	at, err := d.timeOf(frame)
	if err != nil {
		return nil, err
	}
	if d.traffic == nil || !d.traffic.reaches(at) {
		if d.traffic, err = newTraffic(d.seed, d.city, at); err != nil {
			return nil, err
		}
	}
	d.traffic.runTo(at)
	list := make([]stationStatus, len(d.city))
	for i, s := range d.city {
		dock := d.traffic.docks[i]
		list[i] = stationStatus{
			ID: s.ID, Bikes: dock.bikes, Ebikes: dock.ebikes, BikesDisabled: s.broken,
			Docks: s.usable() - dock.bikes, Installed: true, Renting: true, Returning: true,
			LastReported: dock.reported,
		}
	}
	return file(at, list)
}

func (d *Demo) timeOf(frame string) (time.Time, error) {
	switch {
	case frame != Live:
		seconds, err := strconv.ParseInt(frame, 10, 64)
		if err != nil {
			return time.Time{}, fmt.Errorf("the demo has no frame %q", frame)
		}
		return time.Unix(seconds, 0), nil
	case d.stalled.IsZero():
		return d.now(), nil
	default:
		return d.stalled, nil
	}
}

func file[T any](at time.Time, stations []T) ([]byte, error) {
	return json.Marshal(struct {
		LastUpdated int64          `json:"last_updated"`
		TTL         int            `json:"ttl"`
		Version     string         `json:"version"`
		Data        map[string][]T `json:"data"`
	}{at.Unix(), int(step.Seconds()), "2.3", map[string][]T{"stations": stations}})
}
