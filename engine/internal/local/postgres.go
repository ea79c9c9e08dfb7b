package local

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/citibike-tui/citibike-tui/engine/internal/db"
)

// Admin is the administrator's name on both servers, and the name of the Postgres database.
const Admin = "citibike"

//go:embed postgresql.conf
var postgresConf string

var firstStartSQL = db.PG("schema/schema.sql#first_start")

const hbaConf = `local all all scram-sha-256
host all all 127.0.0.1/32 scram-sha-256
local replication all scram-sha-256
host replication all 127.0.0.1/32 scram-sha-256
`

// Postgres describes an embedded Postgres.
type Postgres struct {
	Bin      string // the folder of its programs
	Dir      string // the store's folder
	Port     int
	Password string
	// MaxSlotWAL is max_slot_wal_keep_size, in megabytes.
	MaxSlotWAL int64
}

// Server returns the server, not yet started.
func (p Postgres) Server(log *slog.Logger) *Server { return newServer("postgres", p.Dir, p, log) }

// URL has the administrator's credentials.
func (p Postgres) URL() string {
	return loopbackURL("postgres", p.Password, p.Port, Admin, "sslmode=disable")
}

// Socket is the server's Unix socket, or empty where it has none.
func (p Postgres) Socket() string {
	if p.SocketDir() == "" {
		return ""
	}
	return p.SocketDir() + "/.s.PGSQL." + strconv.Itoa(p.Port)
}

// SocketDir is unix_socket_directories.
func (p Postgres) SocketDir() string { return socketDir(strconv.Itoa(p.Port)) }

// HasCron reports whether pg_cron is installed beside this Postgres.
func (p Postgres) HasCron() bool { return hasExtension(p.Bin, "pg_cron") }

func loopbackURL(scheme, password string, port int, path, query string) string {
	u := url.URL{Scheme: scheme, User: url.UserPassword(Admin, password), Host: loopback(port), Path: "/" + path, RawQuery: query}
	return u.String()
}

func loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }

func postgresData(dir string) string { return filepath.Join(dir, "postgres") }

func (p Postgres) command(ctx context.Context) (*exec.Cmd, error) {
	data := postgresData(p.Dir)
	if _, err := os.Stat(data); errors.Is(err, fs.ErrNotExist) {
		if err := p.initialise(ctx, data); err != nil {
			return nil, err
		}
	}
	// No process of an earlier run is left, and its number may since have gone to another program.
	if err := os.RemoveAll(filepath.Join(data, "postmaster.pid")); err != nil {
		return nil, err
	}
	if err := rewrite(filepath.Join(data, "postgresql.conf"), db.RenderPG(postgresConf, p)); err != nil {
		return nil, err
	}
	// The last setting only shows, in a process list, which store this server belongs to.
	return p.program(context.WithoutCancel(ctx), "postgres", data, "-c", "citibike.store="+p.Dir)
}

// rewrite leaves a file that is already right alone, so that a server can start on a full disk.
func rewrite(path, text string) error {
	if read(path) == text {
		return nil
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// initialise builds the cluster beside its place and moves it in, so a half-made one is never used.
func (p Postgres) initialise(ctx context.Context, data string) error {
	draft := data + ".new"
	if err := errors.Join(os.RemoveAll(draft), os.Mkdir(draft, 0o700), giveAway(draft)); err != nil {
		return err
	}
	ctype := "C.UTF-8"
	if runtime.GOOS == "darwin" {
		ctype = "en_US.UTF-8"
	}
	err := p.runOnce(ctx, "", "initdb", draft, "--username="+Admin, "--auth=reject", "--encoding=UTF8", "--locale=C", "--lc-ctype="+ctype)
	if err != nil {
		return err
	}
	if err := p.runOnce(ctx, db.RenderPG(firstStartSQL, p)+"\n", "postgres", draft, "-c", "exit_on_error=on", "-c", "log_min_error_statement=panic", "postgres"); err != nil {
		return err
	}
	if err := rewrite(filepath.Join(draft, "pg_hba.conf"), hbaConf); err != nil {
		return err
	}
	return os.Rename(draft, data)
}

// runOnce runs a program to its end. With input, it is Postgres in single-user mode.
func (p Postgres) runOnce(ctx context.Context, input, name, data string, args ...string) error {
	cmd, err := p.program(ctx, name, data, args...)
	if err != nil {
		return err
	}
	defer closeAll(cmd.ExtraFiles)
	if input != "" {
		cmd.Args = append([]string{cmd.Args[0], "--single"}, cmd.Args[1:]...)
		cmd.Stdin = strings.NewReader(input)
	}
	return runTethered(cmd)
}

// runTethered runs cmd to its end, which is no later than this process's.
func runTethered(cmd *exec.Cmd) error {
	tail := &lastWords{}
	cmd.Stdout, cmd.Stderr = tail, tail
	exited, err := spawn(cmd, syscall.SIGKILL)
	if err != nil {
		return err
	}
	if <-exited; !cmd.ProcessState.Success() {
		return fmt.Errorf("%s: %s: %s", filepath.Base(cmd.Path), cmd.ProcessState, tail)
	}
	return nil
}

func (p Postgres) program(ctx context.Context, name, data string, args ...string) (*exec.Cmd, error) {
	cmd := exec.CommandContext(ctx, filepath.Join(p.Bin, name))
	cmd.Dir = "/"
	// The user's client settings, passwords among them, are not for the server.
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "PG") || strings.HasPrefix(variable, "CITIBIKE_")
	}), "LC_ALL=C")
	data, err := dropRoot(cmd, data)
	cmd.Args = append(append(cmd.Args, "-D", data), args...)
	return cmd, err
}

func (p Postgres) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	conn, err := pgconn.Connect(ctx, p.URL())
	if db.Classify(err) == db.BadPassword {
		return nil // it is up, and the first real connection reports the password
	} else if err != nil {
		return err
	}
	return conn.Close(ctx)
}

func (Postgres) shutDown(_ context.Context, process *os.Process) error {
	return process.Signal(syscall.SIGINT) // Postgres's "fast" shutdown
}

func (Postgres) lastResort() syscall.Signal { return syscall.SIGQUIT }
