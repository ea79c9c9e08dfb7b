package pushdown

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/bridge"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/translate/rewrite"
)

var (
	createServerSQL  = db.PG("pushdown/server.sql#create")
	dropServerSQL    = db.PG("pushdown/server.sql#drop")
	mapSQL           = db.PG("pushdown/server.sql#map")
	refusalsTableSQL = db.PG("pushdown/server.sql#refusals_table")
	ownsWrapperSQL   = db.PG("pushdown/server.sql#owns_wrapper")
	reachSQL         = db.PG("pushdown/server.sql#reach")
)

const noHelpers = "only the owner of postgres_fdw can install the helper functions"

// server is the foreign server and its user mapping. Options of the user's own are left alone, and
// an empty one is removed.
type server struct {
	transport      Transport
	options        map[string]string
	user, password string
}

func (l *Link) bridgeServer(b *bridge.Bridge) server {
	host, port := l.advertised(b.Address().Port)
	sslmode := "require"
	if db.IsLocal(l.Servers.PGAddress()) {
		sslmode = "disable"
	}
	return server{transport: Bridge, user: bridge.User, password: b.Password, options: map[string]string{
		"host": host, "port": port, "dbname": db.Schema, "sslmode": sslmode, "gssencmode": "disable", "connect_timeout": "5",
		"use_remote_estimate": "true", "fdw_tuple_cost": strconv.FormatFloat(bridge.TupleCost, 'f', -1, 64), "fetch_size": "10000",
		"extensions": "postgres_fdw", "updatable": "false", "truncatable": "false",
	}}
}

func (l *Link) directServer() server {
	options := l.Servers.CHOptions()
	host, port, _ := net.SplitHostPort(options.Addr[0])
	s := server{
		transport: PGClickHouse, user: cmp.Or(options.Auth.Username, "default"), password: options.Auth.Password,
		options: map[string]string{"driver": "binary", "host": host, "port": port, "dbname": db.Schema, "secure": ""},
	}
	// Versions before 0.3.2 lack the option, and choose TLS by this port.
	if options.TLS != nil && port != "9440" {
		s.options["secure"] = "on"
	}
	return s
}

// define makes the server or points it anew, at which Postgres drops its connections to the old address.
func (s server) define(ctx context.Context, tx pgx.Tx) error {
	existing, names, err := describeServer(ctx, tx)
	if err != nil {
		return err
	}
	if existing != None && existing != s.transport {
		if err := dropServer(ctx, tx); err != nil {
			return fmt.Errorf("change the transport from %s to %s: %w", existing, s.transport, db.WithDetail(err))
		}
		names = nil
	}
	definition := struct {
		Extension, Wrapper string
		Stale              []string
		Options            map[string]string
	}{extensions[s.transport].name, extensions[s.transport].wrapper, nil, map[string]string{}}
	for name, value := range s.options {
		if slices.Contains(names, name) {
			definition.Stale = append(definition.Stale, name)
		}
		if value != "" {
			definition.Options[name] = value
		}
	}
	if _, err := tx.Exec(ctx, db.RenderPG(createServerSQL, definition)); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, mapSQL, s.user, s.password)
	return err
}

func dropServer(ctx context.Context, tx pgx.Tx) error {
	tables, err := listTables(ctx, tx)
	if err != nil {
		return err
	}
	var names []string
	for _, t := range tables {
		if t.Ours {
			names = append(names, t.Name)
		}
	}
	_, err = tx.Exec(ctx, db.RenderPG(dropServerSQL, names))
	return err
}

// equipBridge installs what goes with the bridge, and reports whether the helpers are among it. A
// dump leaves them out, so this is done at every start.
func equipBridge(ctx context.Context, tx pgx.Tx) (helpers bool, err error) {
	if err := tx.QueryRow(ctx, ownsWrapperSQL).Scan(&helpers); err != nil {
		return false, err
	}
	if helpers {
		if err := rewrite.Install(ctx, tx); err != nil {
			return false, fmt.Errorf("install the helper functions: %w", db.WithDetail(err))
		}
	}
	_, err = tx.Exec(ctx, refusalsTableSQL)
	return helpers, err
}

// reach has Postgres connect as a query will. What is localhost here may be a container or a tunnel.
func (l *Link) reach(ctx context.Context, s server) error {
	sql, remedy := reachSQL, "Use a host in clickhouse.url that Postgres can reach too"
	if s.transport == Bridge {
		sql, remedy = refusalsSQL, "Set pushdown.listen and pushdown.advertise to where it can"
	}
	if _, err := l.Servers.PG.Exec(ctx, sql); err != nil {
		return fmt.Errorf("the foreign server at %s cannot be read from Postgres: %w. %s", net.JoinHostPort(s.options["host"], s.options["port"]), db.WithDetail(err), remedy)
	}
	return nil
}
