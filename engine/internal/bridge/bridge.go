// Package bridge lets stock postgres_fdw read ClickHouse.
//
// It is a listener that speaks as much of the Postgres protocol as postgres_fdw uses. While Postgres
// plans, it asks the bridge to EXPLAIN each piece of work that it could hand over, and the bridge
// prices what it can translate as cheap. Postgres then declares a cursor for the pieces it chose, and
// fetches their rows as ClickHouse streams them.
package bridge

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/xdg-go/scram"

	"github.com/citibike-tui/citibike-tui/engine/internal/translate"
)

// User is the name that a user mapping logs in with.
const User = "bridge"

// acceptPause lets a shortage of file descriptors pass.
const acceptPause = 100 * time.Millisecond

// Tables is what the bridge knows of ClickHouse.
type Tables struct {
	Catalog *translate.Catalog
	// Rows is each table's size, by bare name. It steers the planner, and need not be exact.
	Rows map[string]int64
}

// Options is what a bridge needs.
type Options struct {
	// Address is the host and port to listen on. Port 0 takes a free one.
	Address    string
	ClickHouse *clickhouse.Options
	Tables     Tables
	Log        *slog.Logger
	// Served is called for each query that ClickHouse has answered to its end.
	Served func(rows int64, took time.Duration)
}

// Bridge is a running listener.
type Bridge struct {
	// Password is made anew for each bridge.
	Password string

	options  Options
	listener net.Listener
	scram    *scram.Server
	tls      *tls.Config
	tables   atomic.Pointer[Tables]
	sessions sync.Map // cancel key to *session
	stop     context.CancelFunc
	running  sync.WaitGroup
}

// Listen starts a bridge, which serves until [Bridge.Close].
func Listen(options Options) (b *Bridge, err error) {
	b = &Bridge{Password: rand.Text(), options: options}
	b.Update(options.Tables)
	if b.scram, err = newVerifier(b.Password); err != nil {
		return nil, err
	}
	if b.tls, err = selfSigned(); err != nil {
		return nil, err
	}
	if b.listener, err = net.Listen("tcp", options.Address); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	b.stop = stop
	b.running.Go(func() { b.accept(ctx) })
	return b, nil
}

// Address is where the bridge listens.
func (b *Bridge) Address() *net.TCPAddr { return b.listener.Addr().(*net.TCPAddr) }

// Update takes effect from the next statement on.
func (b *Bridge) Update(tables Tables) { b.tables.Store(&tables) }

// Close ends every session and its queries, and waits for that.
func (b *Bridge) Close() {
	b.stop()
	_ = b.listener.Close() // it holds nothing to lose
	b.running.Wait()
}

func (b *Bridge) accept(ctx context.Context) {
	for {
		conn, err := b.listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			b.options.Log.Warn("the bridge could not accept a connection", "error", err)
			time.Sleep(acceptPause)
		default:
			b.running.Go(func() { b.serve(ctx, conn) })
		}
	}
}

func (b *Bridge) serve(ctx context.Context, conn net.Conn) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	wire, err := b.admit(conn)
	if wire != nil {
		err = newSession(b, wire).serve(ctx, hangUp)
	}
	if err != nil && ctx.Err() == nil {
		b.options.Log.Debug("a connection to the bridge ended", "from", conn.RemoteAddr(), "error", err)
	}
}
