package gbfs

import (
	"bytes"
	"encoding/json"
	"testing"
	"time"
)

// tuesday is 08:30 in New York, a day after the fleet was dealt.
var tuesday = time.Date(2025, 6, 3, 12, 30, 0, 0, time.UTC)

func demoAt(seed uint64, clock *time.Time) *Demo {
	d := NewDemo(seed)
	d.now = func() time.Time { return *clock }
	return d
}

func must(t *testing.T, get func() ([]byte, error)) []byte {
	t.Helper()
	body, err := get()
	if err != nil {
		t.Fatal(err)
	}
	return body
}

func (d *Demo) live() ([]byte, error) { return d.Status(Live) }

func stationsOf[T any](t *testing.T, get func() ([]byte, error)) []T {
	t.Helper()
	var parsed struct{ Data struct{ Stations []T } }
	if err := json.Unmarshal(must(t, get), &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed.Data.Stations
}

func TestDemoIsAboutTwoAndAHalfThousandDistinctStationsInNewYork(t *testing.T) {
	list := stationsOf[stationInformation](t, NewDemo(1).Stations)
	if len(list) < 2450 || len(list) > 2550 {
		t.Errorf("%d stations", len(list))
	}
	names := map[string]bool{}
	for _, s := range list {
		if names[s.Name] || s.Lat < 40.6 || s.Lat > 40.9 || s.Lon < -74.1 || s.Lon > -73.8 {
			t.Errorf("repeated or misplaced: %+v", s)
		}
		names[s.Name] = true
	}
}

func TestDemoCarriesOnAfterARestart(t *testing.T) {
	clock := tuesday.Add(-time.Hour)
	running := demoAt(1, &clock)
	must(t, running.live)
	clock = tuesday
	want := must(t, running.live)
	if !bytes.Equal(must(t, demoAt(1, &clock).live), want) {
		t.Error("a new demo with the same seed shows another snapshot")
	}
	if bytes.Equal(must(t, demoAt(2, &clock).live), want) {
		t.Error("another seed shows the same snapshot")
	}
}

func TestDemoBikesMoveOnADailyRhythmAndNoneIsLost(t *testing.T) {
	clock := tuesday
	d := demoAt(1, &clock)
	count := func(at time.Time) (fleet, riding int) {
		clock = at
		for _, s := range stationsOf[stationStatus](t, d.live) {
			if s.Ebikes < 0 || s.Ebikes > s.Bikes || s.Docks < 0 {
				t.Fatalf("impossible station: %+v", s)
			}
			fleet += s.Bikes
		}
		for _, rides := range d.traffic.riding {
			riding += len(rides)
		}
		return fleet + riding, riding
	}
	nightFleet, night := count(tuesday.Add(-5 * time.Hour))
	rushFleet, rush := count(tuesday)
	if nightFleet != rushFleet {
		t.Errorf("the fleet went from %d to %d bikes", nightFleet, rushFleet)
	}
	if night == 0 || rush < 10*night {
		t.Errorf("%d bikes ride at night and %d in the rush hour", night, rush)
	}
}

func TestDemoChangesAFewStationsAnHour(t *testing.T) {
	clock := tuesday
	d := demoAt(1, &clock)
	before := stationsOf[stationInformation](t, d.Stations)
	clock = clock.Add(time.Hour)
	changed := 0
	for i, s := range stationsOf[stationInformation](t, d.Stations) {
		if s != before[i] {
			changed++
		}
	}
	if changed == 0 || changed > 6 {
		t.Errorf("%d stations changed", changed)
	}
}

func TestDemoPlaysTwoHoursOfHistoryAndThenGoesLive(t *testing.T) {
	clock := tuesday
	d := demoAt(1, &clock)
	var frames []string
	for frame, ok := d.Next(""); ok; frame, ok = d.Next(frame) {
		frames = append(frames, frame)
	}
	if len(frames) != 61 || frames[0] != "1748946600" || frames[60] != Live {
		t.Errorf("frames: %v", frames)
	}
}

func TestStalledDemoRepeatsItsFileUntilMended(t *testing.T) {
	clock := tuesday
	d := demoAt(1, &clock)
	d.Stall(true)
	first := must(t, d.live)
	clock = clock.Add(time.Minute)
	d.Stall(true)
	if !bytes.Equal(first, must(t, d.live)) {
		t.Error("the stalled feed moved")
	}
	d.Stall(false)
	if bytes.Equal(first, must(t, d.live)) {
		t.Error("the mended feed stands still")
	}
}
