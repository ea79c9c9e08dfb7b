package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/pace"
)

const (
	restartPause = 2 * time.Second
	// haltEvery is how often the owner of running servers looks for another process's request to stop them.
	haltEvery = time.Second
)

// keepServers restarts a server that has ended, and keeps it stopped while a halt is asked for.
func (s *Store) keepServers(life context.Context) {
	for _, server := range s.servers {
		s.background.Go(func() {
			for awaitChange(life, server) == nil {
				switch halted, running := s.Halted(), server.Running(); {
				case halted && running:
					server.Stop()
					s.opts.Log.Info("stopped the embedded server", "server", server.name)
				case !halted && !running:
					s.restart(life, server)
				}
			}
		})
	}
}

// awaitChange returns when it is time to look at a server again: at once if it ends meanwhile.
func awaitChange(life context.Context, server *Server) error {
	if !server.Running() {
		return pace.Sleep(life, keepEvery)
	}
	select {
	case <-life.Done():
	case <-server.Exited():
	case <-time.After(haltEvery):
	}
	return life.Err()
}

func (s *Store) restart(life context.Context, server *Server) {
	s.opts.Log.Warn("the embedded server is down; starting it", "server", server.name)
	if err := server.Start(life); err != nil && life.Err() == nil {
		s.opts.Log.Error("the embedded server does not start; trying again", "error", err)
		_ = pace.Sleep(life, restartPause) // the caller sees the end of life
	}
}

// standBy takes the servers over, on the same ports, once their owner has gone.
func (s *Store) standBy(life context.Context) {
	for pace.Sleep(life, keepEvery) == nil {
		if s.Halted() {
			continue
		}
		if won, _ := s.hold(ownerLock); !won {
			continue
		}
		s.opts.Log.Info("the process that ran the servers has gone; taking them over")
		_, err := s.own(life, s.logins.Ports)
		if err = errors.Join(err, s.Announce(life)); err != nil && life.Err() == nil {
			s.opts.Log.Error("could not take the servers over; start this program again", "error", err)
		}
		s.keepServers(life)
		return
	}
}

// Halted reports whether the servers are to stay stopped.
func (s *Store) Halted() bool { return exists(filepath.Join(s.opts.Dir, haltFile)) }

// Alive lists the servers that still have a process.
func (s *Store) Alive() []string {
	var alive []string
	for _, name := range []string{"postgres", "clickhouse"} {
		if held(s.opts.Dir, name+".alive") {
			alive = append(alive, name)
		}
	}
	return alive
}

// Halt has the servers' owner, whichever process that is, stop them and keep them stopped.
func (s *Store) Halt(ctx context.Context) error {
	if err := os.WriteFile(filepath.Join(s.opts.Dir, haltFile), nil, 0o600); err != nil {
		return err
	}
	return s.awaitStopped(ctx)
}

func (s *Store) awaitStopped(ctx context.Context) error {
	for len(s.Alive()) > 0 {
		if err := pace.Sleep(ctx, pollEvery); err != nil {
			return fmt.Errorf("%v in %s has not stopped yet: %w", s.Alive(), s.opts.Dir, err)
		}
	}
	return nil
}

// Resume has the owner start the servers again after a halt. It does not wait for them.
func (s *Store) Resume() error { return os.RemoveAll(filepath.Join(s.opts.Dir, haltFile)) }

// HasData reports whether the servers have anything on disk.
func (s *Store) HasData() bool { return HasData(s.opts.Dir) }

// DataPaths lists what [Store.DeleteData] deletes.
func (s *Store) DataPaths() []string {
	return []string{postgresData(s.opts.Dir), clickHouseData(s.opts.Dir)}
}

// DeleteData halts the servers and deletes what they stored. Each folder is moved aside first, so an
// interruption never leaves half a database where a server would open it.
func (s *Store) DeleteData(ctx context.Context) error {
	if err := s.Halt(ctx); err != nil {
		return err
	}
	for _, path := range s.DataPaths() {
		doomed := path + ".deleted"
		if exists(path) {
			if err := errors.Join(os.RemoveAll(doomed), os.Rename(path, doomed)); err != nil {
				return err
			}
		}
		if err := os.RemoveAll(doomed); err != nil {
			return err
		}
	}
	return nil
}

// sweep removes the files of a store whose data is deleted, and the folder if that empties it.
// Whatever else the user keeps there stays.
func (s *Store) sweep() {
	logs, _ := filepath.Glob(filepath.Join(s.opts.Dir, "log", "*.log"))
	for _, name := range []string{"log", loginsFile, feedFile, haltFile, SightingsFile, "postgres.alive", "clickhouse.alive", readyFlag, servingFlag, runningFlag, ownerLock, ""} {
		logs = append(logs, filepath.Join(s.opts.Dir, name))
	}
	for _, path := range logs {
		_ = os.Remove(path) // absent, or a folder that is not empty
	}
}
