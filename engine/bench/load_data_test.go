package bench

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
)

const (
	publishedHeader = `"ride_id","rideable_type","started_at","ended_at","start_station_name","start_station_id","end_station_name","end_station_id","start_lat","start_lng","end_lat","end_lng","member_casual"`
	cleanColumns    = "ride_id,rideable_type,started_at,ended_at,start_station_name,start_station_id,end_station_name,end_station_id,start_lat,start_lng,end_lat,end_lng,member_casual,start_station_key,end_station_key,duration_s"
)

// dock is a station of [fillStations], as a trip file spells it.
type dock struct{ name, id, place string }

// writeMonth writes trips as the publisher does, in no order and with random ids. clean has the same
// rows in the same order, as trip_history holds them. Months count from April 2024.
func writeMonth(b *testing.B, path string, month, trips int, clean bool) {
	docks := make([]dock, 2500)
	for i := range docks {
		docks[i] = dock{
			fmt.Sprintf("W %d St & %d Ave", i/50+1, i%50+1), fmt.Sprintf("%d.%d", 4000+i, i%10),
			fmt.Sprintf("%.8f,%.8f", 40.65123456+float64(i/50)*0.004, -74.02123456+float64(i%50)*0.003),
		}
	}
	file, err := os.Create(path)
	testbed.Must(b, err)
	w := bufio.NewWriterSize(file, 1<<20)
	header, row, clock := publishedHeader, `"%016X","%s","%s","%s","%s","%s","%s","%s",%s,%s,"%s"`, "2006-01-02 15:04:05.000"
	if clean {
		header, row, clock = cleanColumns, "%016X,%s,%s,%s,%s,%s,%s,%s,%s,%s,%s", clock+"-07"
	}
	fmt.Fprintln(w, header)
	random := rand.New(rand.NewPCG(1, uint64(month)))
	first := time.Date(2024, time.April+time.Month(month), 1, 0, 0, 0, 0, time.FixedZone("EDT", -4*3600))
	for range trips {
		from, to, seconds := random.IntN(len(docks)), random.IntN(len(docks)), 60+random.IntN(1800)
		start := first.Add(time.Duration(random.Int64N(28*24*3600*1000)) * time.Millisecond)
		bike, rider := [...]string{"classic_bike", "electric_bike"}[random.IntN(2)], [...]string{"casual", "member"}[min(1, random.IntN(5))]
		fmt.Fprintf(w, row, random.Uint64(), bike, start.Format(clock), start.Add(time.Duration(seconds)*time.Second).Format(clock),
			docks[from].name, docks[from].id, docks[to].name, docks[to].id, docks[from].place, docks[to].place, rider)
		if clean {
			fmt.Fprintf(w, ",%d,%d,%d", from+1, to+1, seconds)
		}
		fmt.Fprintln(w)
	}
	testbed.Must(b, errors.Join(w.Flush(), file.Close()))
}
