package history

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/citibike-tui/citibike-tui/engine/internal/load/records"
	"github.com/citibike-tui/citibike-tui/engine/internal/load/spelling"
)

type field int

const (
	rideID field = iota
	rideableType
	startedAt
	endedAt
	duration
	startID
	startName
	startLat
	startLng
	endID
	endName
	endLat
	endLng
	bikeID
	rider
	birthYear
	gender
	fieldCount
)

// fields has every name that the publisher has used, without case, spaces and underscores.
var fields = map[string]field{
	"rideid": rideID, "rideabletype": rideableType,
	"startedat": startedAt, "starttime": startedAt,
	"endedat": endedAt, "stoptime": endedAt,
	"tripduration":   duration,
	"startstationid": startID, "startstationname": startName,
	"startlat": startLat, "startstationlatitude": startLat,
	"startlng": startLng, "startstationlongitude": startLng,
	"endstationid": endID, "endstationname": endName,
	"endlat": endLat, "endstationlatitude": endLat,
	"endlng": endLng, "endstationlongitude": endLng,
	"bikeid": bikeID, "membercasual": rider, "usertype": rider, "birthyear": birthYear, "gender": gender,
}

const otherFiles = "To load any other file, name a table with --table"

func fieldOf(name string) (field, bool) {
	f, known := fields[strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)]
	return f, known
}

func isHeader(cells []string) bool {
	known := 0
	for _, cell := range cells {
		if _, ok := fieldOf(cell); ok {
			known++
		}
	}
	return known >= 3
}

// reader gives a trip file's values by field.
type reader struct {
	*records.CSV
	// columns has each field's place in a row, or -1.
	columns [fieldCount]int
	unknown []string
	row     []string
}

func openTrips(text *records.Text) (*reader, error) {
	if text.IsJSON() {
		return nil, errors.New("it is JSON, and trip files are CSV. " + otherFiles)
	}
	rows, err := text.CSV(isHeader)
	if err != nil {
		return nil, err
	}
	r := &reader{CSV: rows}
	for f := range r.columns {
		r.columns[f] = -1
	}
	for i, name := range rows.Header {
		switch f, known := fieldOf(name); {
		case known && r.has(f):
			return nil, records.At(r.Line(), "", fmt.Errorf("the columns %q and %q mean the same. Remove one", rows.Header[r.columns[f]], name))
		case known:
			r.columns[f] = i
		case name != "":
			r.unknown = append(r.unknown, records.Show(name))
		}
	}
	return r, r.checkHeader()
}

func (r *reader) checkHeader() error {
	var missing string
	switch {
	case !r.has(startedAt):
		missing = "started_at or starttime"
	case !r.has(endedAt):
		missing = "ended_at or stoptime"
	case !r.has(rideID) && !r.has(bikeID):
		missing = "ride_id or bikeid, which tell trips apart"
	default:
		return nil
	}
	return records.At(r.Line(), "", fmt.Errorf("this is not the header of a trip file, as it has no %s. %s", missing, otherFiles))
}

func (r *reader) has(f field) bool { return r.columns[f] >= 0 }

// old reports whether the file is laid out as before 2021.
func (r *reader) old() bool { return !r.has(rideID) }

func (r *reader) advance() (err error) {
	r.row, err = r.Next()
	return err
}

// get returns a value, and nothing for each of the ways in which the files say that there is none.
func (r *reader) get(f field) string {
	if !r.has(f) {
		return ""
	}
	if value := strings.TrimSpace(r.row[r.columns[f]]); !spelling.IsMarker(value) {
		return value
	}
	return ""
}

func (r *reader) bad(f field, problem string) error {
	column := r.columns[f]
	return records.At(r.Line(), r.Header[column], errors.New(records.Show(r.row[column])+" "+problem))
}
