package gbfs

import (
	"math/rand/v2"
	"time"
	_ "time/tzdata" // The demo keeps New York's hours on a machine that has no zone files.
)

const (
	step = 10 * time.Second
	// The fleet is dealt afresh once a week, on Monday night. That bounds the work of reaching any moment.
	week       = 7 * 24 * time.Hour
	weekOffset = 8 * time.Hour

	tripsPerDay    = 120_000
	metresASecond  = 3.8
	longestRide    = 3500.0
	destinationTry = 40
)

// hourly is the percentage of a weekday's trips that start in each hour.
var hourly = [24]float64{1.2, 0.7, 0.4, 0.3, 0.4, 1, 2.4, 5, 7.6, 5.6, 4.2, 4.4, 5, 5.2, 5.6, 6.2, 7.2, 9.6, 8.8, 6.4, 4.6, 3.4, 2.8, 2}

type dock struct {
	// bikes includes the ebikes.
	bikes, ebikes int
	reported      int64
}

type ride struct {
	to       int
	electric bool
}

// traffic moves a fixed fleet between docks. A bike is always in one dock or on one ride.
type traffic struct {
	city   []station
	zone   *time.Location
	random *rand.Rand
	began  time.Time
	clock  time.Time
	docks  []dock
	// riding holds the rides by the Unix time of the step in which they end.
	riding map[int64][]ride
}

func weekOf(at time.Time) time.Time { return at.Add(-weekOffset).Truncate(week).Add(weekOffset) }

func newTraffic(seed uint64, city []station, at time.Time) (*traffic, error) {
	zone, err := time.LoadLocation(demoZone)
	if err != nil {
		return nil, err
	}
	began := weekOf(at)
	t := &traffic{
		city: city, zone: zone, random: newRand(seed, uint64(began.Unix())), began: began, clock: began,
		docks: make([]dock, len(city)), riding: map[int64][]ride{},
	}
	for i, s := range city {
		bikes := int(float64(s.usable()) * (0.45 - 0.35*s.offices + 0.4*t.random.Float64()))
		t.docks[i] = dock{bikes: bikes, ebikes: int(float64(bikes) * 0.8 * t.random.Float64()), reported: began.Unix()}
	}
	return t, nil
}

func (t *traffic) reaches(at time.Time) bool {
	return weekOf(at).Equal(t.began) && !at.Before(t.clock)
}

func (t *traffic) runTo(at time.Time) {
	for !t.clock.Add(step).After(at) {
		t.clock = t.clock.Add(step)
		for _, r := range t.riding[t.clock.Unix()] {
			t.arrive(r)
		}
		delete(t.riding, t.clock.Unix())
		rate, toWork := demand(t.clock.In(t.zone))
		for range int(rate + t.random.Float64()) {
			t.depart(toWork)
		}
	}
}

// demand gives the departures in one step, and their leaning: 1 from homes to offices, -1 back.
func demand(local time.Time) (rate, toWork float64) {
	hour := local.Hour()
	percent := hourly[hour]
	switch {
	case local.Weekday() == time.Saturday || local.Weekday() == time.Sunday:
		percent = min(hourly[(hour+22)%24], 5.6)
	case hour >= 6 && hour < 11:
		toWork = 1
	case hour >= 16 && hour < 19:
		toWork = -1
	}
	return tripsPerDay * percent / 100 * step.Hours(), toWork
}

// draw reports whether a rider takes a station that is on offer, given a leaning towards offices.
func (t *traffic) draw(s int, leaning float64) bool {
	return t.random.Float64() < 0.6+leaning*(t.city[s].offices-0.4)
}

func (t *traffic) depart(toWork float64) {
	from := t.random.IntN(len(t.city))
	for !t.draw(from, -toWork) {
		from = t.random.IntN(len(t.city))
	}
	d := &t.docks[from]
	if d.bikes == 0 {
		return
	}
	r := ride{to: from, electric: t.random.IntN(d.bikes) < d.ebikes}
	d.bikes--
	if r.electric {
		d.ebikes--
	}
	d.reported = t.clock.Unix()
	metres := 1000.0
	for range destinationTry {
		to := t.random.IntN(len(t.city))
		if m := t.city[from].place().metresTo(t.city[to].place()); m < longestRide && t.draw(to, toWork) {
			r.to, metres = to, m
			break
		}
	}
	t.send(r, time.Duration(60+metres/metresASecond)*time.Second)
}

func (t *traffic) send(r ride, takes time.Duration) {
	ends := t.clock.Add(takes.Truncate(step)).Unix()
	t.riding[ends] = append(t.riding[ends], r)
}

// arrive docks a bike. A rider who finds the station full goes on to the next one along the street.
func (t *traffic) arrive(r ride) {
	d := &t.docks[r.to]
	if d.bikes == t.city[r.to].usable() {
		r.to = (r.to + 1) % len(t.city)
		t.send(r, time.Minute)
		return
	}
	d.bikes++
	if r.electric {
		d.ebikes++
	}
	d.reported = t.clock.Unix()
}
