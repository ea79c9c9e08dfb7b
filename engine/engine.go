// Package engine runs and controls the pipeline: a bike-share feed lands in ClickHouse, is synced to
// Postgres, turned into trips and mirrored back, and Postgres pushes its heavy queries down.
//
// [Open] connects to a deployment, starting embedded servers where no URL is configured. All state
// lives in the databases, so any number of processes can open the same deployment: one of them runs
// the routes, and all see the same [Engine.Status] and can [Engine.Start] and [Engine.Stop] them.
//
//	config, err := engine.LoadConfig("")
//	...
//	e, err := engine.Open(ctx, config, engine.Options{Role: engine.Serve})
//	...
//	defer e.Close()
//
// An Engine is safe for concurrent use.
package engine

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/internal/feed"
	"github.com/citibike-tui/citibike-tui/engine/internal/local"
	"github.com/citibike-tui/citibike-tui/engine/internal/pushdown"
	"github.com/citibike-tui/citibike-tui/engine/internal/schema"
	"github.com/citibike-tui/citibike-tui/engine/internal/teardown"
)

// Role is what a process is to the deployment.
type Role int

// The roles.
const (
	// Attach watches and controls what is already running. It starts and sets up nothing.
	Attach Role = iota
	// Inspect also starts the embedded servers if nothing else has, until Close. It sets nothing up
	// on the user's own servers, and opens even when they cannot be reached.
	Inspect
	// Borrow also sets the servers up, and runs the mirror or the bridge when a call needs one that
	// nothing else runs. It pulls no feed.
	Borrow
	// Serve runs every route that is wanted, or stands by while another process does.
	Serve
)

// Options is how to open an engine.
type Options struct {
	Role Role
	// Logger gets progress and events. Nil discards them.
	Logger *slog.Logger
	// Confirm is asked before a system package is installed. Nil means no.
	Confirm func(question string) bool
	// Reload, if set, reads the configuration again. The builtin mirror calls it every few seconds, and
	// follows changes to mirror.tables and mirror.storage.
	Reload func() (Config, error)
	// Replay plays a recorded feed as fast as the pipeline takes it.
	Replay bool
	// Interactive has the embedded servers that this process starts give way to it when the CPU is short.
	Interactive bool
	// MustExist makes Open fail with [ErrNoStore] rather than make a new embedded store.
	MustExist bool
}

// ErrNotRunning is wrapped by Open's error when there is nothing to attach to.
var ErrNotRunning = local.ErrNotRunning

// ErrNoStore is wrapped by Open's error under [Options.MustExist].
var ErrNoStore = errors.New("there is no store")

var errReadOnly = errors.New("this would change something, and --read-only is set. Run without it")

// Engine is an open deployment.
type Engine struct {
	// config has its data folder and its feed settled.
	config  Config
	options Options
	log     *slog.Logger
	logFile io.Closer
	db      *db.Servers
	store   *local.Store // nil when neither server is embedded
	kind    schema.Kind
	control *control.Control

	// life ends at Close, which then waits for background.
	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup
	lead       sync.Once
	closed     sync.Once

	panes     panes
	sightings teardown.Memory
	feed      *feed.Feed
	mirror    mirrorState
	pushdown  *pushdown.Link
	queries   queryState
}

// Config returns the settings in force, with the data folder and the feed settled.
func (e *Engine) Config() Config { return e.config }

// Close lets the routes that run here finish their batch, and stops embedded servers that are this
// process's own. What the routes are wanted to do stays stored.
func (e *Engine) Close() {
	e.closed.Do(func() {
		e.end()
		e.background.Wait()
		if e.db != nil {
			e.db.Close()
		}
		if e.logFile != nil {
			_ = e.logFile.Close() // nowhere is left to report it
		}
		if e.store != nil {
			e.store.Close()
		}
	})
}

func (e *Engine) adopted() bool { return e.kind == schema.Adopted }

// ours reports whether the control schema and the routines exist.
func (e *Engine) ours() bool { return e.kind == schema.Ours }

// writable is the first check of every method that changes something.
func (e *Engine) writable() error {
	if e.config.ReadOnly {
		return errReadOnly
	}
	return nil
}

// Install gets the programs of the servers that config leaves embedded, and says where they are.
func Install(ctx context.Context, config Config, options Options) ([]string, error) {
	e, err := newEngine(config, options)
	if err != nil {
		return nil, err
	}
	defer e.Close()
	if err := e.writable(); err != nil {
		return nil, err
	}
	var paths []string
	if config.Postgres.URL == "" {
		bin, err := e.programs().Postgres(ctx, e.config.DataDir)
		if err != nil {
			return nil, err
		}
		paths = append(paths, bin)
	}
	if config.ClickHouse.URL == "" {
		program, err := e.programs().ClickHouse(ctx)
		if err != nil {
			return nil, err
		}
		paths = append(paths, program.Binary+program.Library)
	}
	return paths, nil
}

func (e *Engine) programs() local.Programs {
	return local.Programs{Log: e.log, Confirm: e.options.Confirm}
}
