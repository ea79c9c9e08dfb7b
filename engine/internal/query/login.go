package query

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

var (
	passwordSQL   = db.PG("query/session.sql#password")
	privilegedSQL = db.PG("query/session.sql#privileged")
)

const (
	readerRole = "ny_citibike_reader"
	// readerRetry keeps a server that turns the reader away from seeing a failed login for each query.
	readerRetry = 5 * time.Minute
	// cancelGrace is how long a server gets to act on a cancel before its connection is cut.
	cancelGrace = 3 * time.Second
	maxRowBytes = 64 << 20
	poolSize    = 4
	// harmless is set in a connection's custom data when its login has no dangerous privilege.
	harmless = "harmless"
)

var errNoReader = errors.New("the role " + readerRole + " could not be created")

// open takes a connection as the reader if it can, and else as the configured user.
func (r *Runner) open(ctx context.Context) (*session, error) {
	reader, admin, err := r.pools()
	if err != nil {
		return nil, err
	}
	if reader != nil {
		conn, err := reader.Acquire(ctx)
		if err == nil {
			return &session{runner: r, conn: conn, screened: conn.Conn().PgConn().CustomData()[harmless] != true}, nil
		}
		if r.User != "" {
			return nil, fmt.Errorf("log in as query.user: %w", err)
		}
		_, answered := errors.AsType[*pgconn.PgError](err)
		if !errors.Is(err, errNoReader) && (!answered || db.Classify(err) == db.Unreachable) {
			return nil, err
		}
		r.Log.Info("queries run as the configured user, and are screened", "because", err)
		r.mu.Lock()
		r.turnedAway = time.Now()
		r.mu.Unlock()
	}
	conn, err := admin.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	return &session{runner: r, conn: conn, screened: true}, nil
}

// Login names the role that queries run as, and says whether they are screened for its privileges.
func (r *Runner) Login(ctx context.Context) (user string, screened bool, err error) {
	s, err := r.open(ctx)
	if err != nil {
		return "", false, err
	}
	defer s.close()
	return s.conn.Conn().Config().User, s.screened, nil
}

// pools returns no reader where it is of no use to try one. Neither pool connects until it is used.
func (r *Runner) pools() (reader, admin *pgxpool.Pool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.admin == nil {
		config := r.poolConfig()
		config.BeforeConnect, config.AfterConnect = r.asReader, checkReader
		if r.reader, err = pgxpool.NewWithConfig(context.Background(), config); err != nil {
			return nil, nil, err
		}
		if r.admin, err = pgxpool.NewWithConfig(context.Background(), r.poolConfig()); err != nil {
			return nil, nil, err
		}
	}
	if r.User == "" && (!r.Ours || time.Since(r.turnedAway) < readerRetry) {
		return nil, r.admin, nil
	}
	return r.reader, r.admin, nil
}

// poolConfig keeps connections, since each keeps its own to the bridge or to ClickHouse.
func (r *Runner) poolConfig() *pgxpool.Config {
	config := r.Servers.PG.Config()
	config.MinConns, config.MaxConns, config.MaxConnIdleTime = 0, poolSize, 10*time.Minute
	conn := config.ConnConfig
	for name, value := range map[string]string{
		"application_name": "citibike-tui query", "default_transaction_read_only": "on",
		"client_encoding": "UTF8", "datestyle": "ISO", "standard_conforming_strings": "on",
	} {
		conn.RuntimeParams[name] = value
	}
	// A query could deallocate or replace a statement that was prepared by name.
	conn.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	conn.BuildContextWatcherHandler = func(c *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: c, DeadlineDelay: cancelGrace}
	}
	return config
}

// asReader reads the password for each connection, since a store that is built again has a new one.
func (r *Runner) asReader(ctx context.Context, config *pgx.ConnConfig) error {
	if r.User != "" {
		config.User, config.Password = r.User, r.Password
		return nil
	}
	var password *string
	if err := r.Servers.PG.QueryRow(ctx, passwordSQL).Scan(&password); err != nil {
		return err
	}
	if password == nil {
		return errNoReader
	}
	config.User, config.Password = readerRole, *password
	return nil
}

// checkReader does not take a login's name for its word: someone may have given it more.
func checkReader(ctx context.Context, conn *pgx.Conn) error {
	var privileged bool
	err := conn.QueryRow(ctx, privilegedSQL).Scan(&privileged)
	conn.PgConn().CustomData()[harmless] = err == nil && !privileged
	return err
}
