package gbfs

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

// point is a longitude and a latitude.
type point struct{ lon, lat float64 }

func (p point) towards(q point, share float64) point {
	return point{p.lon + (q.lon-p.lon)*share, p.lat + (q.lat-p.lat)*share}
}

// metresTo is exact enough within one city at New York's latitude.
func (p point) metresTo(q point) float64 {
	east, north := (p.lon-q.lon)*84_400, (p.lat-q.lat)*111_000
	return math.Sqrt(east*east + north*north)
}

// district is a grid of streets and avenues within four corners, with a station at each crossing.
type district struct {
	region string
	// corners run south-west, south-east, north-east, north-west.
	corners [4]point
	// avenues run from west to east.
	avenues string
	// streets is a format for the numbers first, first+stride and so on, from south to north.
	streets              string
	first, stride, count int
	// offices is the share of the district's trips that end there in the morning.
	offices float64
}

var districts = []district{
	{"manhattan", [4]point{{-74.0165, 40.7030}, {-74.0050, 40.7045}, {-73.9745, 40.7230}, {-74.0105, 40.7320}},
		"West St,Greenwich St,Hudson St,Church St,Broadway,Lafayette St,Centre St,Bowery,Allen St,Essex St,Clinton St", "Slip %d", 1, 1, 17, 0.8},
	{"manhattan", [4]point{{-74.0095, 40.7350}, {-73.9740, 40.7260}, {-73.9600, 40.7570}, {-73.9925, 40.7715}},
		"12 Ave,11 Ave,10 Ave,9 Ave,8 Ave,7 Ave,6 Ave,5 Ave,Madison Ave,Park Ave,Lexington Ave,3 Ave,2 Ave,1 Ave", "%d St", 10, 2, 25, 0.85},
	{"manhattan", [4]point{{-73.9910, 40.7735}, {-73.9820, 40.7695}, {-73.9585, 40.8010}, {-73.9695, 40.8055}},
		"Riverside Dr,West End Ave,Amsterdam Ave,Columbus Ave,Central Park West", "W %d St", 60, 2, 25, 0.3},
	{"manhattan", [4]point{{-73.9720, 40.7650}, {-73.9580, 40.7590}, {-73.9360, 40.7905}, {-73.9490, 40.7965}},
		"5 Ave,Madison Ave,Park Ave,3 Ave,2 Ave,York Ave", "E %d St", 60, 2, 25, 0.35},
	{"manhattan", [4]point{{-73.9680, 40.8080}, {-73.9330, 40.7940}, {-73.9360, 40.8290}, {-73.9490, 40.8340}},
		"Riverside Dr,Broadway,Amsterdam Ave,Convent Ave,St Nicholas Ave,Frederick Douglass Blvd,Lenox Ave,5 Ave,Lexington Ave", "%d St", 111, 2, 22, 0.25},
	{"manhattan", [4]point{{-73.9475, 40.8360}, {-73.9365, 40.8320}, {-73.9130, 40.8680}, {-73.9250, 40.8720}},
		"Fort Washington Ave,Broadway,Wadsworth Ave,Audubon Ave", "W %d St", 156, 3, 20, 0.2},
	{"bronx", [4]point{{-73.9280, 40.8080}, {-73.8950, 40.8050}, {-73.8750, 40.8750}, {-73.9030, 40.8760}},
		"Sedgwick Ave,University Ave,Jerome Ave,Walton Ave,Grand Concourse,Morris Ave,Webster Ave,Brook Ave,Arthur Ave,Prospect Ave,Southern Blvd", "E %d St", 135, 2, 30, 0.2},
	{"queens", [4]point{{-73.9570, 40.7420}, {-73.9150, 40.7330}, {-73.8980, 40.7720}, {-73.9220, 40.7810}},
		"Vernon Blvd,11 St,21 St,Crescent St,29 St,31 St,35 St,Steinway St,43 St,48 St,Hobart St,Hazen St", "%d Ave", 50, -1, 24, 0.35},
	{"queens", [4]point{{-73.9090, 40.7280}, {-73.8520, 40.7330}, {-73.8620, 40.7640}, {-73.8970, 40.7600}},
		"58 St,61 St,65 St,69 St,74 St,78 St,82 St,86 St,90 St,Junction Blvd,99 St,104 St,108 St", "%d Rd", 55, -2, 14, 0.15},
	{"brooklyn", [4]point{{-73.9680, 40.7030}, {-73.9000, 40.6950}, {-73.9400, 40.7310}, {-73.9590, 40.7350}},
		"Kent Ave,Wythe Ave,Berry St,Driggs Ave,Union Ave,Lorimer St,Graham Ave,Bushwick Ave,Morgan Ave,Knickerbocker Ave,Wyckoff Ave,Cypress Ave", "N %d St", 1, 1, 16, 0.3},
	{"brooklyn", [4]point{{-74.0130, 40.6730}, {-73.9150, 40.6660}, {-73.9060, 40.6915}, {-73.9950, 40.7010}},
		"Van Brunt St,Columbia St,Henry St,Court St,Smith St,Bond St,Nevins St,Flatbush Ave,Carlton Ave,Vanderbilt Ave,Classon Ave,Bedford Ave,Nostrand Ave,Tompkins Ave,Throop Ave,Lewis Ave,Utica Ave,Ralph Ave,Saratoga Ave", "%d Pl", 1, 1, 14, 0.4},
	{"brooklyn", [4]point{{-74.0260, 40.6400}, {-74.0030, 40.6300}, {-73.9750, 40.6665}, {-74.0000, 40.6700}},
		"2 Ave,3 Ave,4 Ave,5 Ave,6 Ave,7 Ave,8 Ave", "Sunset %d St", 62, -4, 15, 0.2},
	{"jersey", [4]point{{-74.0750, 40.7120}, {-74.0340, 40.7130}, {-74.0250, 40.7530}, {-74.0480, 40.7530}},
		"Bergen Ave,Palisade Ave,Monroe St,Grove St,Washington St", "%d St", 1, 1, 14, 0.4},
}

type station struct {
	stationInformation
	offices float64
	// broken bikes take up a dock and never move.
	broken int
}

func (s station) place() point { return point{s.Lon, s.Lat} }
func (s station) usable() int  { return s.Capacity - s.broken }

func newRand(seed, stream uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, stream)) }

func round6(degrees float64) float64 { return math.Round(degrees*1e6) / 1e6 }

// layOut places the stations. Their short names have a letter, so no real trip file can match them.
func layOut(seed uint64) []station {
	random := newRand(seed, 0)
	var city []station
	for _, d := range districts {
		avenues := strings.Split(d.avenues, ",")
		for row := range d.count {
			north := (float64(row) + 0.5) / float64(d.count)
			west, east := d.corners[0].towards(d.corners[3], north), d.corners[1].towards(d.corners[2], north)
			for column, avenue := range avenues {
				at := west.towards(east, (float64(column)+0.3+0.4*random.Float64())/float64(len(avenues)))
				number := len(city) + 1
				city = append(city, station{
					stationInformation: stationInformation{
						ID:        fmt.Sprintf("demo-%04d", number),
						Name:      fmt.Sprintf(d.streets, d.first+row*d.stride) + " & " + avenue,
						ShortName: fmt.Sprintf("D%04d", number),
						Lat:       round6(at.lat + 0.0006*(random.Float64()-0.5)),
						Lon:       round6(at.lon),
						Capacity:  15 + random.IntN(12+int(45*d.offices)),
						RegionID:  d.region,
					},
					offices: d.offices,
					broken:  max(0, random.IntN(6)-3),
				})
			}
		}
	}
	return city
}
