package pushdown

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

var offersSQL = db.PG("pushdown/server.sql#offers")

const loopback = "127.0.0.1"

// extension is what a transport needs of Postgres.
type extension struct{ name, wrapper string }

var extensions = map[Transport]extension{
	Bridge:       {"postgres_fdw", "postgres_fdw"},
	PGClickHouse: {"pg_clickhouse", "clickhouse_fdw"},
}

// offer is what Postgres has of an extension, for the role that asks.
type offer struct{ available, created, usable bool }

// situation is all that the choice of a transport depends on.
type situation struct {
	// offers is by the extension's name.
	offers                           map[string]offer
	role                             string
	existing                         Transport
	postgresIsHere, clickHouseIsHere bool
}

// unavailable is a reason, with its remedy, for which the route cannot work on these servers.
type unavailable string

func (u unavailable) Error() string { return string(u) }

func (l *Link) survey(ctx context.Context) (s situation, err error) {
	s = situation{offers: map[string]offer{}, postgresIsHere: db.IsLocal(l.Servers.PGAddress()), clickHouseIsHere: db.IsLocal(l.Servers.CHAddress())}
	var name string
	var o offer
	rows, _ := l.Servers.PG.Query(ctx, offersSQL)
	_, err = pgx.ForEachRow(rows, []any{&name, &o.available, &o.created, &o.usable, &s.role}, func() error {
		s.offers[name] = o
		return nil
	})
	if err == nil {
		s.existing, err = l.Transport(ctx)
	}
	return s, err
}

// choose returns the transport to use, or else why there is none.
func (l *Link) choose(s situation) (Transport, unavailable) {
	switch {
	case l.Adopted && s.existing == PGClickHouse:
		return PGClickHouse, ""
	case l.Adopted:
		return None, "this deployment has no pg_clickhouse server " + db.ForeignServer + ", and nothing is created in an adopted one. Create it and its foreign tables, or query Postgres alone"
	case l.Visiting && s.existing != None:
		return s.existing, ""
	}
	direct, bridged := s.lacks(PGClickHouse), s.lacks(Bridge)
	if direct == "" && s.clickHouseIsHere && !s.postgresIsHere {
		direct = "Postgres is on another machine, and clickhouse.url names this one as localhost. Use an address that both can reach"
	}
	if host, _ := l.advertised(0); bridged == "" && db.IsLocal(host) && !s.postgresIsHere {
		bridged = "Postgres is on another machine, and cannot reach the bridge on loopback. Set pushdown.listen and pushdown.advertise, or install pg_clickhouse there"
	}
	switch {
	case l.Via == PGClickHouse, l.Via == None && direct == "":
		return PGClickHouse, direct
	case l.Via == None && bridged != "" && s.offers[extensions[PGClickHouse].name].available:
		return PGClickHouse, direct
	}
	return Bridge, bridged
}

func (s situation) lacks(t Transport) unavailable {
	e := extensions[t]
	grant := fmt.Sprintf("GRANT USAGE ON FOREIGN DATA WRAPPER %s TO %s", e.wrapper, s.role)
	switch o := s.offers[e.name]; {
	case o.usable:
		return ""
	case o.created:
		return unavailable(fmt.Sprintf("role %s may not use %s. As an administrator, run: %s", s.role, e.name, grant))
	case o.available:
		return unavailable(fmt.Sprintf("role %s may not create %s. As an administrator, run: CREATE EXTENSION %[2]s; %s", s.role, e.name, grant))
	case t == PGClickHouse:
		return `Postgres does not have the pg_clickhouse extension. Install it, or set pushdown.via = "auto"`
	}
	return "Postgres does not have the postgres_fdw extension. Install its contrib package"
}

func (l *Link) listenAddress() string { return cmp.Or(l.Listen, loopback+":0") }

// advertised is where Postgres finds a bridge that is bound to the given port.
func (l *Link) advertised(bound int) (host, port string) {
	if host, port, err := net.SplitHostPort(l.Advertise); err == nil {
		return host, port
	}
	host, _, _ = net.SplitHostPort(l.listenAddress())
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = loopback
	}
	return cmp.Or(strings.Trim(l.Advertise, "[]"), host), strconv.Itoa(bound)
}
