package local

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// The files of a data folder, beside the servers' own folders.
const (
	loginsFile = "servers.json"
	feedFile   = "feed"
	// SightingsFile is where a teardown notes what it last saw.
	SightingsFile = "last-seen.json"
	// haltFile asks the owner to keep the servers stopped.
	haltFile = "halted"

	// ownerLock decides who owns the servers. The owner shows its progress by holding the other
	// three, so that onlookers never touch this one, and nothing outlives the owner.
	ownerLock   = "lock"
	runningFlag = "running.lock"
	servingFlag = "serving.lock"
	readyFlag   = "ready.lock"
)

// Ports are the servers' loopback ports. Zero means any that is free.
type Ports struct {
	Postgres       int `json:"postgres"`
	ClickHouse     int `json:"clickhouse"`
	ClickHouseHTTP int `json:"clickhouse_http"`
}

// logins is what a process needs to reach a store's servers.
type logins struct {
	Ports              Ports  `json:"ports"`
	PostgresPassword   string `json:"postgres_password"`
	ClickHousePassword string `json:"clickhouse_password"`
}

func readLogins(dir string) (l logins, err error) {
	path := filepath.Join(dir, loginsFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return l, err
	}
	if err := json.Unmarshal(data, &l); err != nil {
		return l, fmt.Errorf("%s is damaged: %w. It holds the servers' passwords: restore it from a backup", path, err)
	}
	return l, nil
}

// prepareLogins makes a new store's passwords, and settles this run's ports.
func prepareLogins(dir string, pinned Ports) (logins, error) {
	l, err := readLogins(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if HasData(dir) {
			return l, fmt.Errorf("%s has a postgres or clickhouse folder but no %s, so it is not a store. Name another folder with --data-dir", dir, loginsFile)
		}
		l, err = logins{PostgresPassword: rand.Text(), ClickHousePassword: rand.Text()}, nil
	}
	if err != nil {
		return l, err
	}
	var errs [3]error
	l.Ports.Postgres, errs[0] = choosePort("postgres.port", pinned.Postgres, l.Ports.Postgres)
	l.Ports.ClickHouse, errs[1] = choosePort("clickhouse.port", pinned.ClickHouse, l.Ports.ClickHouse)
	l.Ports.ClickHouseHTTP, errs[2] = choosePort("clickhouse.http_port", pinned.ClickHouseHTTP, l.Ports.ClickHouseHTTP)
	if err := errors.Join(errs[:]...); err != nil {
		return l, err
	}
	data, err := json.MarshalIndent(l, "", "  ")
	if err != nil {
		return l, err
	}
	return l, replace(filepath.Join(dir, loginsFile), string(data))
}

// replace writes a file whole or not at all, and leaves one that is already right alone.
func replace(path, text string) error {
	if read(path) == text {
		return nil
	}
	draft := fmt.Sprint(path, ".", os.Getpid())
	if err := writeDurably(draft, strings.NewReader(text), 0o600); err != nil {
		return errors.Join(err, os.RemoveAll(draft))
	}
	return os.Rename(draft, path)
}

// read returns a small file's text, or "" when there is none.
func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// MakeFolder creates a data folder that only this user can enter.
func MakeFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("make the data folder: %w. Name one that you can write to with --data-dir", err)
	}
	return os.Chmod(dir, 0o700)
}

// HasData reports whether a server has ever run in dir.
func HasData(dir string) bool { return exists(postgresData(dir)) || exists(clickHouseData(dir)) }

// FeedOf returns the feed that the store in dir remembers, or "".
func FeedOf(dir string) string { return read(filepath.Join(dir, feedFile)) }

// RememberFeed records the feed of the store in dir.
func RememberFeed(dir, feed string) error { return replace(filepath.Join(dir, feedFile), feed) }

func lastUsedFile() string { return filepath.Join(Home(), "last-store") }

// LastUsed returns the folder of the embedded store that was last started, or "".
func LastUsed() string { return read(lastUsedFile()) }

// MarkUsed makes dir the store that [LastUsed] returns.
func MarkUsed(dir string) error {
	if err := os.MkdirAll(Home(), 0o700); err != nil {
		return err
	}
	return replace(lastUsedFile(), dir)
}

// held reports whether some process holds the lock on a file of dir. It creates nothing.
func held(dir, name string) bool {
	lock := flock.New(filepath.Join(dir, name), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}
