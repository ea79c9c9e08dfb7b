package local

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// completeMark is written into a conda prefix last. A prefix cannot be built elsewhere and moved.
const completeMark = ".complete"

// Programs finds the servers' programs, and installs those that are missing. Downloads go through
// package clients, so they follow the machine's mirrors and proxies.
type Programs struct {
	Log *slog.Logger
	// Confirm is asked before a system package is installed. Nil means no.
	Confirm func(question string) bool
}

// Postgres returns the folder of a Postgres with PostGIS that can open the store in dir.
func (p Programs) Postgres(ctx context.Context, dir string) (string, error) {
	major := storeMajor(dir)
	if bin := findPostgres(major); bin != "" {
		return bin, nil
	}
	if bin := os.Getenv("CITIBIKE_POSTGRES_BIN"); bin != "" {
		return "", fmt.Errorf("CITIBIKE_POSTGRES_BIN names %s, which holds no %s. Correct or unset it", bin, wantedPostgres(major))
	}
	err := p.exclusively(ctx, func() error {
		if findPostgres(major) != "" {
			return nil
		}
		return p.installPostgres(ctx, major)
	})
	if err != nil {
		return "", err
	}
	if bin := findPostgres(major); bin != "" {
		return bin, nil
	}
	return "", fmt.Errorf("the installation gave no %s. Install one, and put its programs on PATH", wantedPostgres(major))
}

func wantedPostgres(major int) string {
	if major == 0 {
		return fmt.Sprintf("Postgres %d or later with PostGIS", oldestPostgres)
	}
	return fmt.Sprintf("Postgres %d with PostGIS, the version that wrote this store", major)
}

// ClickHouse returns a ClickHouse to run.
func (p Programs) ClickHouse(ctx context.Context) (ClickHouseProgram, error) {
	if program, found := findClickHouse(); found {
		return program, nil
	}
	return ClickHouseProgram{Library: privateLibrary()}, p.exclusively(ctx, func() error {
		if exists(privateLibrary()) {
			return nil
		}
		return p.installLibrary(ctx)
	})
}

// exclusively keeps two processes from installing at once.
func (p Programs) exclusively(ctx context.Context, install func() error) error {
	if err := os.MkdirAll(ProgramsDir(), 0o755); err != nil {
		return fmt.Errorf("%w. Set CITIBIKE_PROGRAMS_DIR to a folder that you can write to", err)
	}
	lock := flock.New(filepath.Join(ProgramsDir(), "install.lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	return install()
}

func (p Programs) installPostgres(ctx context.Context, major int) error {
	var failures []error
	for _, client := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(client); err == nil {
			if err = p.installWithConda(ctx, client, major); err == nil || ctx.Err() != nil {
				return err
			}
			failures = append(failures, err)
		}
	}
	script := systemInstallScript(major)
	if script == "" {
		return errors.Join(append(failures, fmt.Errorf("found no %s. Install micromamba, then run `citibike-tui install`", wantedPostgres(major)))...)
	}
	if p.Confirm == nil || !p.Confirm("Postgres with PostGIS is missing. Install it with: "+script+" ?") {
		return errors.Join(append(failures, fmt.Errorf("found no %s. Install it with: %s", wantedPostgres(major), script))...)
	}
	// There is no terminal for sudo to ask on, so it works only where it needs no password.
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", strings.ReplaceAll(script, "sudo ", "sudo -n "))
	cmd.Env = append(cmd.Environ(), "DEBIAN_FRONTEND=noninteractive")
	if err := p.showing("installing Postgres and PostGIS", func() error { return runTethered(cmd) }); err != nil {
		return fmt.Errorf("%w\nRun it yourself: %s", err, script)
	}
	return nil
}

func (p Programs) installWithConda(ctx context.Context, client string, major int) error {
	prefix, spec := filepath.Join(ProgramsDir(), "postgres"), "postgresql>="+strconv.Itoa(oldestPostgres)
	if major != 0 {
		prefix, spec = prefix+"-"+strconv.Itoa(major), "postgresql="+strconv.Itoa(major)
	}
	if err := os.RemoveAll(prefix); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, client, "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", spec, "postgis")
	if err := p.showing("installing Postgres and PostGIS with "+client, func() error { return runTethered(cmd) }); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(prefix, completeMark), nil, 0o644)
}

// systemInstallScript is the one command that installs Postgres and PostGIS here, or "".
func systemInstallScript(major int) string {
	if _, err := exec.LookPath("brew"); err == nil {
		return "brew install postgis postgresql@18"
	}
	if _, err := exec.LookPath("apt-get"); err != nil {
		return ""
	}
	sudo, packages := "sudo ", "postgresql postgresql-postgis"
	if os.Geteuid() == 0 {
		sudo = ""
	}
	if major != 0 {
		packages = fmt.Sprintf("postgresql-%d postgresql-%[1]d-postgis-3", major)
	}
	return sudo + "apt-get update && " + sudo + "apt-get install -y " + packages
}

// showing logs a long step when it begins, and every few seconds until it ends.
func (p Programs) showing(step string, do func() error) error {
	p.Log.Info(step, "into", ProgramsDir())
	began, done := time.Now(), make(chan error, 1)
	go func() { done <- do() }()
	for {
		select {
		case err := <-done:
			return err
		case <-time.After(3 * time.Second):
			p.Log.Info(step, "elapsed", time.Since(began).Round(time.Second))
		}
	}
}
