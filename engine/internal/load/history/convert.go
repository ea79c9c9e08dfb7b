package history

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/load/spelling"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/staging"
)

const stagedColumns = 19

// converter writes each row of a file as a row of the staging table.
type converter struct {
	*reader
	file     *staging.File
	out      *staging.Copy
	stations stations
	order    spelling.Order
	zone     zone
	// months has the Unix time at which each month with a trip begins.
	months             map[int64]bool
	monthFrom, monthTo time.Time
	identity           []byte

	ids, matched, stationless, backwards, skippedHour, repeatedHour, strangeRiders int64
}

// next writes the values in the order of the staging table's columns.
func (c *converter) next(ctx context.Context) error {
	if err := c.advance(); err != nil {
		return err
	}
	trip, err := c.times(ctx)
	if err != nil {
		return err
	}
	if err := c.out.Row(stagedColumns); err != nil {
		return err
	}
	c.writeTimes(trip)
	if err := c.writeNumbers(); err != nil {
		return err
	}
	start, end, bike := c.id(startID), c.id(endID), c.id(bikeID)
	c.writeKeys(start, end)
	id := c.get(rideID)
	switch {
	case c.old() && bike == "":
		return c.bad(bikeID, "is no bike id, so the trip cannot be told from others. Fill it in, or remove the row")
	case c.old():
		id = c.stableID(trip, bike, start, end)
	case id == "" || len(id) > maxRideID:
		return c.bad(rideID, "is no ride id, so the trip cannot be told from others. Fill it in, or remove the row")
	}
	for _, text := range [...]string{id, start, end, c.get(startName), c.get(endName), strings.ToLower(c.get(rideableType)), c.riderKind(), bike} {
		c.out.Text(text)
	}
	return nil
}

// maxRideID keeps a key well within what an index entry holds.
const maxRideID = 200

func (c *converter) id(f field) string {
	id := plainID(c.get(f))
	if c.old() {
		return trimZeros(id)
	}
	return id
}

func (c *converter) writeTimes(trip timing) {
	if trip.start.Before(c.monthFrom) || !trip.start.Before(c.monthTo) {
		year, month, _ := trip.start.In(newYork).Date()
		c.monthFrom = time.Date(year, month, 1, 0, 0, 0, 0, newYork)
		c.monthTo, c.months[c.monthFrom.Unix()] = c.monthFrom.AddDate(0, 1, 0), true
	}
	c.out.Time(trip.start)
	if trip.end.IsZero() {
		c.out.Null()
	} else if c.out.Time(trip.end); trip.end.Before(trip.start) {
		c.backwards++
	}
	switch {
	case trip.stated:
		c.out.Int4(trip.seconds)
	case trip.end.IsZero():
		c.out.Null()
	default:
		c.out.Int4(int32(trip.end.Sub(trip.start).Round(time.Second) / time.Second))
	}
}

// No coordinate has thousands, so a comma can only be the decimal mark.
var plainDegrees = strings.NewReplacer(",", ".", spelling.Minus, "-")

func (c *converter) writeNumbers() error {
	for _, f := range [...]field{birthYear, gender} {
		if n, stated, err := c.whole(f, 16); err != nil {
			return err
		} else if stated {
			c.out.Int2(int16(n))
		} else {
			c.out.Null()
		}
	}
	for _, f := range [...]field{startLat, startLng, endLat, endLng} {
		text := c.get(f)
		if text == "" {
			c.out.Null()
			continue
		}
		degrees, err := strconv.ParseFloat(text, 64)
		if err != nil {
			degrees, err = strconv.ParseFloat(plainDegrees.Replace(text), 64)
		}
		if err != nil || !(math.Abs(degrees) <= 180) {
			return c.bad(f, "is not a coordinate in degrees. Correct it, or leave it empty")
		}
		c.out.Float8(degrees)
	}
	return nil
}

// whole reads an integer of so many bits, also when it is spelt 1980.0 or 1,547.
func (r *reader) whole(f field, bits int) (n int64, stated bool, err error) {
	text := r.get(f)
	if text == "" {
		return 0, false, nil
	}
	if number, ok := parseCount(text); ok && strings.Trim(number.Decimals, "0") == "" {
		if n, err := strconv.ParseInt(number.Whole, 10, bits); err == nil {
			return n, true, nil
		}
	}
	return 0, false, r.bad(f, "is not a whole number in this column's range. Correct it, or leave it empty")
}

func (c *converter) writeKeys(ids ...string) {
	for _, id := range ids {
		if id != "" {
			c.ids++
		}
		if key, found := c.stations.find(id); found && !c.old() {
			c.matched++
			c.out.Int8(key)
		} else {
			c.out.Null()
		}
	}
	if ids[0] == "" || ids[1] == "" {
		c.stationless++
	}
}

// stableID names an old trip by what survives a spreadsheet: its bike, stations, stated duration
// and minutes. One bike cannot make two trips that agree in all of them. Stored rows carry these
// ids, so the recipe can never change.
func (c *converter) stableID(trip timing, bike, start, end string) string {
	b := c.identity[:0]
	for _, n := range [...]int64{trip.startWall.Unix() / 60, trip.endWall.Unix() / 60, int64(trip.seconds)} {
		b = binary.BigEndian.AppendUint64(b, uint64(n))
	}
	for _, text := range [...]string{bike, start, end} {
		b = append(append(b, text...), 0)
	}
	c.identity = b
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:8])
}

func (c *converter) riderKind() string {
	switch kind := strings.ToLower(c.get(rider)); kind {
	case "member", "subscriber":
		return "member"
	case "casual", "customer":
		return "casual"
	case "":
		return ""
	default:
		c.strangeRiders++
		return kind
	}
}
