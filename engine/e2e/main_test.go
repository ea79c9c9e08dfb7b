// Package e2e tests the real binary, as a user runs it.
package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/adrg/xdg"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// openInProcess opens the engine through its Go API, with the program's settings and home folder.
func openInProcess(t *testing.T, p *testbed.Program, role engine.Role) *engine.Engine {
	t.Helper()
	t.Cleanup(xdg.Reload)
	for _, variable := range p.Env {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	xdg.Reload()
	config, err := engine.LoadConfig("")
	testbed.Must(t, err)
	e, err := engine.Open(t.Context(), config, engine.Options{Role: role, Logger: testbed.Logger(t)})
	testbed.Must(t, err)
	return e
}

// awaitStatus waits until `status --json` passes the check, and returns it.
func awaitStatus(t *testing.T, p *testbed.Program, what string, check func(status.Status) error) (s status.Status) {
	t.Helper()
	testbed.Eventually(t, what, func() error {
		result := p.Run(t, "status", "--json")
		if result.Code != 0 {
			return errors.New(result.Stderr)
		}
		s = status.Status{}
		testbed.Must(t, json.Unmarshal([]byte(result.Stdout), &s))
		return check(s)
	})
	return s
}

// awaitRoutes waits until the named routes are all in a state.
func awaitRoutes(t *testing.T, p *testbed.Program, state status.State, names ...string) status.Status {
	t.Helper()
	return awaitStatus(t, p, fmt.Sprint(names, " to be ", state), func(s status.Status) error {
		for _, name := range names {
			if route := routeOf(s, name); route.State != state {
				return fmt.Errorf("%+v", route)
			}
		}
		return nil
	})
}

func routeOf(s status.Status, name string) status.Route {
	for _, route := range s.Routes {
		if route.Name == name {
			return route
		}
	}
	return status.Route{}
}
