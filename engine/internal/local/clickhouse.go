package local

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

var (
	//go:embed clickhouse-config.xml
	clickHouseConfig string
	//go:embed clickhouse-users.xml
	clickHouseUsers string

	shutDownSQL = db.CH("schema/embedded.sql#shut_down")
)

// ClickHouse describes an embedded ClickHouse.
type ClickHouse struct {
	Program  ClickHouseProgram
	Dir      string // the store's folder
	Port     int
	HTTPPort int
	Password string
	// Extra is further configuration, as XML elements.
	Extra string
}

// ClickHouseProgram is a clickhouse binary or a libchdb; one of the two is set.
type ClickHouseProgram struct {
	Binary  string
	Library string
}

// Server returns the server, not yet started.
func (c ClickHouse) Server(log *slog.Logger) *Server { return newServer("clickhouse", c.Dir, c, log) }

// URL is for the native protocol, with the administrator's credentials.
func (c ClickHouse) URL() string { return loopbackURL("clickhouse", c.Password, c.Port, db.Schema, "") }

// HTTPURL is for the HTTP interface, with the administrator's credentials.
func (c ClickHouse) HTTPURL() string { return loopbackURL("http", c.Password, c.HTTPPort, "", "") }

// Data is the folder of the server's data.
func (c ClickHouse) Data() string { return clickHouseData(c.Dir) }

// PasswordHash is what the users file holds in place of the password.
func (c ClickHouse) PasswordHash() string {
	sum := sha256.Sum256([]byte(c.Password))
	return hex.EncodeToString(sum[:])
}

func clickHouseData(dir string) string { return filepath.Join(dir, "clickhouse") }

func (c ClickHouse) command(context.Context) (*exec.Cmd, error) {
	config := filepath.Join(c.Data(), "config.xml")
	err := errors.Join(
		os.MkdirAll(c.Data(), 0o700),
		rewrite(config, db.RenderCH(clickHouseConfig, c)),
		rewrite(filepath.Join(c.Data(), "users.xml"), db.RenderCH(clickHouseUsers, c)),
	)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(c.Program.Binary, "server", "--config-file", config)
	if c.Program.Library != "" {
		if cmd, err = hostCommand(c.Program.Library, config); err != nil {
			return nil, err
		}
	}
	cmd.Dir = c.Data()
	// The watchdog would make the real server a grandchild, out of reach of the parent-death signal.
	cmd.Env = append(cmd.Environ(), "CLICKHOUSE_WATCHDOG_ENABLE=0")
	return cmd, nil
}

func (c ClickHouse) with(do func(driver.Conn) error) error {
	conn, err := clickhouse.Open(&clickhouse.Options{Addr: []string{loopback(c.Port)}, Auth: clickhouse.Auth{Username: Admin, Password: c.Password}})
	if err != nil {
		return err
	}
	defer conn.Close()
	return do(conn)
}

func (c ClickHouse) ping(ctx context.Context) error {
	return c.with(func(conn driver.Conn) error { return conn.Ping(ctx) })
}

func (c ClickHouse) shutDown(ctx context.Context, process *os.Process) error {
	if c.Program.Library == "" {
		return process.Signal(syscall.SIGTERM)
	}
	return c.with(func(conn driver.Conn) error { return conn.Exec(ctx, shutDownSQL) })
}

func (ClickHouse) lastResort() syscall.Signal { return syscall.SIGKILL }
