package local

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/pace"
)

// ErrNotRunning says that no process owns the store's servers.
var ErrNotRunning = errors.New("nothing is running")

const (
	lockEvery = 50 * time.Millisecond
	keepEvery = 250 * time.Millisecond
)

// Tenure is how a process uses a store.
type Tenure int

// The tenures.
const (
	// Visit never owns the servers.
	Visit Tenure = iota
	// Borrow owns them for a short while, unless a serving process does.
	Borrow
	// Serve owns them for long, or takes them over when their present owner has gone.
	Serve
)

// Options describes a store.
type Options struct {
	Dir    string
	Tenure Tenure
	// Postgres and ClickHouse say which servers are embedded.
	Postgres, ClickHouse bool
	Ports                Ports
	MaxSlotWALBytes      int64
	// Yield has the servers give way to this process when the CPU is short.
	Yield    bool
	Programs Programs
	Log      *slog.Logger
}

// Store is a data folder whose servers are running, under this process or another.
type Store struct {
	opts   Options
	logins logins
	owner  atomic.Bool

	stop       context.CancelFunc
	background sync.WaitGroup
	locks      []*flock.Flock
	servers    []*Server
}

// Open returns once the servers answer. An owner then sets them up and calls [Store.Announce].
func Open(ctx context.Context, opts Options) (*Store, error) {
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	s := &Store{opts: opts, stop: stop}
	if err := s.enter(ctx, life); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) enter(ctx, life context.Context) (err error) {
	dir, tenure := s.opts.Dir, s.opts.Tenure
	waiting := time.AfterFunc(time.Second, func() { s.opts.Log.Info("waiting for another citibike-tui that uses this store", "dir", dir) })
	defer waiting.Stop()
	for {
		if tenure != Visit {
			if won, err := s.hold(ownerLock); err != nil {
				return err
			} else if won {
				waiting.Stop()
				if s.logins, err = s.own(ctx, s.opts.Ports); err == nil {
					s.keepServers(life)
				}
				return err
			}
		} else if !held(dir, runningFlag) {
			return fmt.Errorf("%w in %s. Start `citibike-tui` or `citibike-tui run` first", ErrNotRunning, dir)
		}
		if held(dir, readyFlag) && (tenure == Visit || held(dir, servingFlag)) {
			if s.logins, err = readLogins(dir); err == nil && tenure == Serve {
				s.background.Go(func() { s.standBy(life) })
			}
			return err
		}
		if err := pace.Sleep(ctx, lockEvery); err != nil {
			return fmt.Errorf("another citibike-tui still uses %s: %w", dir, err)
		}
	}
}

// hold tries for a lock, and keeps it until Close.
func (s *Store) hold(name string) (bool, error) {
	lock := flock.New(filepath.Join(s.opts.Dir, name))
	won, err := lock.TryLock()
	if won {
		s.locks = append(s.locks, lock)
	}
	return won, err
}

// raise takes a flag's lock, which an onlooker may have for a moment.
func (s *Store) raise(ctx context.Context, flag string) error {
	for {
		if won, err := s.hold(flag); won || err != nil {
			return err
		}
		if err := pace.Sleep(ctx, time.Millisecond); err != nil {
			return err
		}
	}
}

// own starts the servers, under the owner's lock.
func (s *Store) own(ctx context.Context, ports Ports) (l logins, err error) {
	s.owner.Store(true)
	dir := s.opts.Dir
	if s.opts.Tenure == Serve {
		err = s.raise(ctx, servingFlag)
	}
	if err := errors.Join(err, s.raise(ctx, runningFlag), os.RemoveAll(filepath.Join(dir, haltFile))); err != nil {
		return l, err
	}
	// A killed owner's servers take a moment to end, and to free their ports.
	if err := s.awaitStopped(ctx); err != nil {
		return l, err
	}
	if l, err = prepareLogins(dir, ports); err != nil {
		return l, err
	}
	if s.opts.Postgres {
		postgres := s.postgres(l)
		if postgres.Bin, err = s.opts.Programs.Postgres(ctx, dir); err != nil {
			return l, err
		}
		s.servers = append(s.servers, postgres.Server(s.opts.Log))
	}
	if s.opts.ClickHouse {
		clickHouse := s.clickHouse(l)
		if clickHouse.Program, err = s.opts.Programs.ClickHouse(ctx); err != nil {
			return l, err
		}
		s.servers = append(s.servers, clickHouse.Server(s.opts.Log))
	}
	s.opts.Log.Debug("starting the embedded servers", "dir", dir)
	group, ctx := errgroup.WithContext(ctx)
	for _, server := range s.servers {
		server.yields = s.opts.Yield
		group.Go(func() error {
			// A server that is killed while it starts gets a second try, as it would a moment later.
			if server.Start(ctx) == nil {
				return nil
			}
			return server.Start(ctx)
		})
	}
	return l, group.Wait()
}

func (s *Store) postgres(l logins) Postgres {
	return Postgres{Dir: s.opts.Dir, Port: l.Ports.Postgres, Password: l.PostgresPassword, MaxSlotWAL: s.opts.MaxSlotWALBytes >> 20}
}

func (s *Store) clickHouse(l logins) ClickHouse {
	return ClickHouse{Dir: s.opts.Dir, Port: l.Ports.ClickHouse, HTTPPort: l.Ports.ClickHouseHTTP, Password: l.ClickHousePassword}
}

// Fill sets the endpoints of the servers that are embedded.
func (s *Store) Fill(at *db.Endpoints) {
	if postgres := s.postgres(s.logins); s.opts.Postgres {
		at.Postgres, at.PostgresSocket = postgres.URL(), postgres.Socket()
	}
	if clickHouse := s.clickHouse(s.logins); s.opts.ClickHouse {
		at.ClickHouse, at.ClickHouseHTTP = clickHouse.URL(), clickHouse.HTTPURL()
	}
}

// Owner reports whether the servers are this process's children.
func (s *Store) Owner() bool { return s.owner.Load() }

// Announce lets other processes in. Only the process that owned the store at Open calls it.
func (s *Store) Announce(ctx context.Context) error { return s.raise(ctx, readyFlag) }

// Close stops the servers if this process owns them.
func (s *Store) Close() {
	s.stop()
	s.background.Wait()
	if !s.Owner() {
		return
	}
	// The flags fall first, so that nobody attaches to servers that are stopping.
	for _, lock := range slices.Backward(s.locks[1:]) {
		_ = lock.Close() // the lock goes with the descriptor
	}
	var stopping sync.WaitGroup
	for _, server := range s.servers {
		stopping.Go(server.Stop)
	}
	stopping.Wait()
	if s.Halted() && !HasData(s.opts.Dir) {
		s.sweep()
	}
	_ = s.locks[0].Close()
}
