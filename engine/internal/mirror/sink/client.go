package sink

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

const (
	idleConnections = 8
	// A connection that has idled for longer may have been dropped on the way.
	idleTime = time.Minute
)

// Both are in the form that db.Classify takes for a server that cannot be reached.
var (
	errStalled = &net.OpError{Op: "read", Err: errors.New("the server has stopped answering")}
	errHungUp  = &net.OpError{Op: "read", Err: errors.New("the connection was closed")}
)

// An insert must not return before it is written, and must not be taken for a repeat of an earlier one.
var insertSettings = []ch.Setting{
	{Key: "async_insert", Value: "0"},
	{Key: "deduplicate_insert", Value: "disable"},
	{Key: "distributed_foreground_insert", Value: "1"},
	{Key: "insert_deduplicate", Value: "0"},
	{Key: "max_partitions_per_insert_block", Value: "0"},
	{Key: "skip_unavailable_shards", Value: "0"},
}

// Client runs statements on one server through ch-go, which sends columns that are encoded already.
type Client struct {
	options  *clickhouse.Options
	patience time.Duration
	idle     chan *connection
}

type connection struct {
	*ch.Client
	socket net.Conn
	used   time.Time
}

// NewClient does not connect yet.
func NewClient(options *clickhouse.Options, patience time.Duration) *Client {
	return &Client{options: options, patience: patience, idle: make(chan *connection, idleConnections)}
}

// Close hangs up the idle connections.
func (c *Client) Close() {
	for len(c.idle) > 0 {
		_ = (<-c.idle).Close() // nothing is in flight
	}
}

// Do runs a query, and gives up when neither side has made progress for the client's patience.
func (c *Client) Do(ctx context.Context, q ch.Query) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(c.patience, func() { cancel(errStalled) })
	defer watchdog.Stop()
	q.OnProgress = func(context.Context, proto.Progress) error { watchdog.Reset(c.patience); return nil }
	if more := q.OnInput; more != nil {
		q.OnInput = func(ctx context.Context) error {
			defer watchdog.Reset(c.patience)
			return more(ctx)
		}
	}
	err := c.run(ctx, q)
	if err == nil {
		return nil
	}
	if exception, ok := ch.AsException(err); ok { // in the form that db.Classify knows
		err = &clickhouse.Exception{Code: int32(exception.Code), Name: exception.Name, Message: exception.Message}
	} else if ctx.Err() != nil {
		err = context.Cause(ctx)
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errHungUp
	}
	return fmt.Errorf("ClickHouse at %s: %w", c.options.Addr[0], err)
}

func (c *Client) run(ctx context.Context, q ch.Query) error {
	conn, err := c.acquire(ctx)
	if err != nil {
		return err
	}
	// ch-go does not look at the context while it is blocked on the socket.
	open := context.AfterFunc(ctx, func() { _ = conn.socket.Close() })
	err = conn.Do(ctx, q)
	if open() && err == nil {
		conn.used = time.Now()
		select {
		case c.idle <- conn:
			return nil
		default:
		}
	}
	_ = conn.Close() // the statement's own result is what counts
	return err
}

func (c *Client) acquire(ctx context.Context) (*connection, error) {
	for {
		select {
		case conn := <-c.idle:
			if time.Since(conn.used) < idleTime {
				return conn, nil
			}
			_ = conn.Close() // nothing is in flight
		default:
			return c.connect(ctx)
		}
	}
}

func (c *Client) connect(ctx context.Context) (*connection, error) {
	socket, err := c.dial(ctx)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	auth := c.options.Auth
	options := ch.Options{Database: auth.Database, User: auth.Username, Password: auth.Password, Settings: insertSettings}
	if !db.IsLocal(c.options.Addr[0]) {
		options.Compression = ch.CompressionLZ4
	}
	client, err := ch.Connect(ctx, socket, options)
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return &connection{Client: client, socket: socket}, nil
}

func (c *Client) dial(ctx context.Context) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: c.options.DialTimeout}
	if c.options.TLS != nil {
		return (&tls.Dialer{NetDialer: dialer, Config: c.options.TLS}).DialContext(ctx, "tcp", c.options.Addr[0])
	}
	return dialer.DialContext(ctx, "tcp", c.options.Addr[0])
}
