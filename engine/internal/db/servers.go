// Package db connects to the two servers, and holds what every user of them needs: the SQL files,
// one quoting function per engine, and errors that carry a remedy and no password.
package db

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Names that the contract fixes.
const (
	Schema        = "ny_citibike" // also the ClickHouse database
	ControlSchema = "ny_citibike_ctl"
	ForeignSchema = "ny_citibike_ch"
	ForeignServer = "ny_citibike_ch_svr"
	Publication   = "ny_citibike_pub"
	Slot          = "ny_citibike_mirror"
)

const (
	connectTimeout = 5 * time.Second
	poolSize       = 16
)

var (
	pgVersionSQL = PG("schema/schema.sql#server_version")
	chVersionSQL = CH("schema/schema.sql#server_version")
)

// Endpoints says where the servers are. The URLs hold passwords.
type Endpoints struct {
	Postgres       string
	ClickHouse     string
	ClickHouseHTTP string
	// PostgresSocket, when set, is a Unix socket that is dialled in place of the URL's host.
	PostgresSocket string
	// Cluster names a ClickHouse cluster, or is empty.
	Cluster string
	// ReadOnly makes both servers refuse writes from these connections.
	ReadOnly bool
}

// Servers is a pool of connections to each engine. Both reconnect by themselves. Postgres sessions
// run in UTC. ClickHouse sessions need not have ny_citibike as their database, so qualify names.
type Servers struct {
	Endpoints
	PG *pgxpool.Pool
	CH driver.Conn

	pgConfig  *pgx.ConnConfig
	chOptions *clickhouse.Options
	peers     sync.Map // address to driver.Conn, for the other nodes of a cluster
}

// Open checks the URLs and makes the pools. It does not connect.
func Open(at Endpoints) (*Servers, error) {
	pgConfig, err := postgresConfig(at)
	if err != nil {
		return nil, err
	}
	chOptions, err := clickHouseOptions(at)
	if err != nil {
		return nil, err
	}
	s := &Servers{Endpoints: at, pgConfig: pgConfig.ConnConfig, chOptions: chOptions}
	if s.CH, err = clickhouse.Open(s.CHOptions()); err != nil {
		return nil, fmt.Errorf("clickhouse.url: %w", err)
	}
	if s.PG, err = pgxpool.NewWithConfig(context.Background(), pgConfig); err != nil {
		return nil, errors.Join(fmt.Errorf("postgres.url: %w", err), s.CH.Close())
	}
	return s, nil
}

// The parsers' own messages can quote the URL, password included, so they are not passed on.
var (
	errPostgresURL   = errors.New("postgres.url cannot be read, or names a certificate file that cannot. Write it as postgres://USER:PASSWORD@HOST:5432/DATABASE?sslmode=require, with special characters in the password percent-encoded")
	errClickHouseURL = errors.New("clickhouse.url cannot be read. Write it as clickhouse://USER:PASSWORD@HOST:9000, or clickhouse://USER:PASSWORD@HOST:9440?secure=true for TLS, with special characters in the password percent-encoded")
)

func postgresConfig(at Endpoints) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(at.Postgres)
	if err != nil {
		return nil, errPostgresURL
	}
	config.MaxConns = max(config.MaxConns, poolSize)
	config.MaxConnIdleTime = time.Minute
	config.PingTimeout = connectTimeout
	conn := config.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = connectTimeout
	}
	conn.RuntimeParams["application_name"] = "citibike-tui"
	conn.RuntimeParams["timezone"] = "UTC"
	if at.ReadOnly {
		conn.RuntimeParams["default_transaction_read_only"] = "on"
	}
	if at.PostgresSocket != "" {
		conn.DialFunc = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", at.PostgresSocket)
		}
	}
	return config, nil
}

func clickHouseOptions(at Endpoints) (*clickhouse.Options, error) {
	options, err := clickhouse.ParseDSN(at.ClickHouse)
	if err != nil {
		return nil, errClickHouseURL
	}
	if options.Protocol != clickhouse.Native {
		return nil, errors.New("clickhouse.url names the HTTP interface, and the pipeline needs the native one. Use clickhouse://HOST:9000, or clickhouse://HOST:9440?secure=true for TLS")
	}
	if options.Auth.Database == Schema {
		options.Auth.Database = "" // a first start has yet to create it
	}
	if options.DialTimeout == 0 {
		options.DialTimeout = connectTimeout
	}
	options.MaxOpenConns = max(options.MaxOpenConns, 2*poolSize)
	options.MaxIdleConns = max(options.MaxIdleConns, poolSize/2)
	options.FreeBufOnConnRelease = true
	if at.ReadOnly {
		options.Settings["readonly"] = 2
	}
	return options, nil
}

// PGConfig returns a copy of the pool's settings, for a connection of one's own.
func (s *Servers) PGConfig() *pgx.ConnConfig { return s.pgConfig.Copy() }

// ConnectPG opens a Postgres connection outside the pool, for session state such as locks.
func (s *Servers) ConnectPG(ctx context.Context) (*pgx.Conn, error) {
	return pgx.ConnectConfig(ctx, s.PGConfig())
}

// CHOptions returns a copy of the pool's settings, for a connection of one's own.
func (s *Servers) CHOptions() *clickhouse.Options {
	options := *s.chOptions
	options.Addr = slices.Clone(options.Addr)
	options.Settings = maps.Clone(options.Settings)
	return &options
}

// PGAddress is Postgres's host and port, safe to show.
func (s *Servers) PGAddress() string {
	return net.JoinHostPort(s.pgConfig.Host, strconv.Itoa(int(s.pgConfig.Port)))
}

// CHAddress is ClickHouse's host and port, safe to show.
func (s *Servers) CHAddress() string { return s.chOptions.Addr[0] }

// PGVersion asks Postgres for its version, which shows that it answers.
func (s *Servers) PGVersion(ctx context.Context) (version string, err error) {
	err = s.PG.QueryRow(ctx, pgVersionSQL).Scan(&version)
	return version, err
}

// CHVersion asks ClickHouse for its version. On a cluster, every node must answer.
func (s *Servers) CHVersion(ctx context.Context) (version string, err error) {
	nodes, err := s.Nodes(ctx)
	if err != nil {
		return "", err
	}
	for _, node := range nodes {
		if err := node.CH.QueryRow(ctx, chVersionSQL).Scan(&version); err != nil {
			return "", fmt.Errorf("%s: %w", node.Address, err)
		}
	}
	return version, nil
}

// Close ends both pools. It waits for Postgres connections that are still acquired.
func (s *Servers) Close() {
	s.PG.Close()
	_ = s.CH.Close() // nothing is left to flush
	for _, conn := range s.peers.Range {
		_ = conn.(driver.Conn).Close()
	}
}

// ClosePG ends a connection from [Servers.ConnectPG] without waiting on a server that has stalled.
func ClosePG(conn *pgx.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = conn.Close(ctx) // the socket is closed either way
}

// IsLocal reports whether a host, with or without a port, is this machine.
func IsLocal(address string) bool {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		host = address
	}
	return host == "localhost" || net.ParseIP(host).IsLoopback() || (host != "" && (host[0] == '/' || host[0] == '@'))
}
