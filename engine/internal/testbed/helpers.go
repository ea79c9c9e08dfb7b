package testbed

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

// Patience is how long a test waits for a condition. It is generous, since only a failure uses it up.
const Patience = 2 * time.Minute

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits until check returns nil, and fails with its last error when it never does.
func Eventually(t testing.TB, what string, check func() error) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("waiting for %s: %v", what, err)
		}
		time.Sleep(pause)
	}
}

// Equal is an error that shows both values unless they are equal, for use with [Eventually] and [Must].
func Equal[T comparable](got, want T) error {
	if got != want {
		return fmt.Errorf("got %v, want %v", got, want)
	}
	return nil
}

// Logger writes to the test's output.
func Logger(t testing.TB) *slog.Logger { return slog.New(slog.NewTextHandler(t.Output(), nil)) }

// ProjectRoot is the folder of go.mod.
func ProjectRoot() string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", "..", "..")
}

// SharedData returns a path in the folder of published sample files, which lies beside the project.
// Without that folder it skips the test, or fails it under CI=true.
func SharedData(t testing.TB, parts ...string) string {
	t.Helper()
	dir := filepath.Join(ProjectRoot(), "..", "shared", "data")
	if _, err := os.Stat(dir); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatalf("the sample files are missing: %v", err)
		}
		t.Skip("the sample files in ../shared/data are absent")
	}
	return filepath.Join(append([]string{dir}, parts...)...)
}
