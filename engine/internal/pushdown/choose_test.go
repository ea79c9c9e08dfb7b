package pushdown

import (
	"strings"
	"testing"
)

func TestTransportIsChosenOrTheRemedyIsGiven(t *testing.T) {
	usable, ungranted, uncreated := offer{true, true, true}, offer{true, true, false}, offer{available: true}
	servers := func(direct, bridged offer, postgresIsHere, clickHouseIsHere bool, existing Transport) situation {
		return situation{map[string]offer{"pg_clickhouse": direct, "postgres_fdw": bridged}, "me", existing, postgresIsHere, clickHouseIsHere}
	}
	for name, test := range map[string]struct {
		link   Link
		on     situation
		want   Transport
		remedy string
	}{
		"embedded":                       {on: servers(offer{}, usable, true, true, None), want: Bridge},
		"the extension is preferred":     {on: servers(usable, usable, false, false, Bridge), want: PGClickHouse},
		"the bridge is asked for":        {link: Link{Via: Bridge}, on: servers(usable, usable, true, true, None), want: Bridge},
		"the extension is not granted":   {on: servers(ungranted, usable, true, true, None), want: Bridge},
		"the extension is asked for":     {link: Link{Via: PGClickHouse}, on: servers(offer{}, usable, true, true, None), remedy: "Install it"},
		"no superuser":                   {on: servers(offer{}, uncreated, true, true, None), remedy: "CREATE EXTENSION postgres_fdw; GRANT USAGE"},
		"no grant":                       {on: servers(offer{}, ungranted, true, true, None), remedy: "run: GRANT USAGE ON FOREIGN DATA WRAPPER postgres_fdw TO me"},
		"hosted, extension on offer":     {on: servers(uncreated, usable, false, false, None), remedy: "CREATE EXTENSION pg_clickhouse"},
		"remote Postgres":                {on: servers(offer{}, usable, false, false, None), remedy: "pushdown.advertise"},
		"listening everywhere is no use": {link: Link{Listen: "0.0.0.0:6543"}, on: servers(offer{}, usable, false, false, None), remedy: "pushdown.advertise"},
		"remote Postgres, advertised":    {link: Link{Listen: ":6543", Advertise: "engine.example"}, on: servers(offer{}, usable, false, true, None), want: Bridge},
		"remote Postgres, one interface": {link: Link{Listen: "192.0.2.1:0"}, on: servers(usable, usable, false, true, None), want: Bridge},
		"ClickHouse out of reach":        {on: servers(usable, usable, false, true, None), remedy: "clickhouse.url"},
		"a visitor takes what is there":  {link: Link{Visiting: true}, on: servers(offer{}, ungranted, false, false, Bridge), want: Bridge},
		"adopted":                        {link: Link{Adopted: true, Via: Bridge}, on: servers(ungranted, usable, false, false, PGClickHouse), want: PGClickHouse},
		"adopted, with no server":        {link: Link{Adopted: true}, on: servers(usable, usable, true, true, None), remedy: "nothing is created"},
	} {
		got, why := test.link.choose(test.on)
		if test.remedy == "" && (got != test.want || why != "") || !strings.Contains(string(why), test.remedy) {
			t.Errorf("%s: got %q, %q", name, got, why)
		}
	}
}

func TestPostgresIsToldTheAdvertisedAddress(t *testing.T) {
	for _, test := range [][3]string{
		{"", "", "127.0.0.1 7000"}, {"[::]:7000", "", "127.0.0.1 7000"}, {"192.0.2.1:0", "", "192.0.2.1 7000"},
		{":7000", "engine.example", "engine.example 7000"}, {":7000", "engine.example:80", "engine.example 80"},
		{":7000", "2001:db8::1", "2001:db8::1 7000"}, {":7000", "[2001:db8::1]", "2001:db8::1 7000"},
	} {
		link := Link{Listen: test[0], Advertise: test[1]}
		if host, port := link.advertised(7000); host+" "+port != test[2] {
			t.Errorf("%q: got %s %s", test, host, port)
		}
	}
}
