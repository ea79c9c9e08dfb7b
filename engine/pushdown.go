package engine

import (
	"context"
	"errors"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/pace"
	"github.com/citibike-tui/citibike-tui/engine/internal/pushdown"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

// PushdownConfig is the [pushdown] section.
type PushdownConfig struct {
	// Via is auto, pg_clickhouse or bridge.
	Via string `toml:"via"`
	// Listen is the bridge's HOST:PORT. Empty means a free port on loopback.
	Listen string `toml:"listen"`
	// Advertise is the HOST or HOST:PORT at which Postgres finds the bridge. Empty means Listen.
	Advertise string `toml:"advertise"`
}

func defaultPushdownConfig() PushdownConfig { return PushdownConfig{Via: "auto"} }

func (c *PushdownConfig) validate() error {
	c.Listen, c.Advertise = strings.TrimSpace(c.Listen), strings.TrimSpace(c.Advertise)
	errs := []error{oneOf("pushdown.via", &c.Via, "auto", "pg_clickhouse", "bridge")}
	_, port, ok := hostAndPort(c.Listen)
	if c.Listen != "" && !ok {
		errs = append(errs, invalidf(`pushdown.listen is %q. Write it as HOST:PORT, such as "0.0.0.0:6543"`, c.Listen))
	}
	host, advertisedPort, withPort := hostAndPort(c.Advertise)
	bare := !strings.Contains(c.Advertise, ":") || net.ParseIP(strings.Trim(c.Advertise, "[]")) != nil
	switch {
	case c.Advertise == "":
	case strings.ContainsAny(c.Advertise, "/, "), !bare && (host == "" || advertisedPort == 0):
		errs = append(errs, invalidf(`pushdown.advertise is %q. Write it as HOST or HOST:PORT, such as "10.0.0.5:6543"`, c.Advertise))
	case c.Listen == "", ok && withPort && port == 0:
		errs = append(errs, invalidf(`pushdown.advertise is %q, but the bridge would not be there. Set pushdown.listen to a fixed address, such as "0.0.0.0:6543"`, c.Advertise))
	}
	return errors.Join(errs...)
}

func hostAndPort(address string) (host string, port uint64, ok bool) {
	host, digits, err := net.SplitHostPort(address)
	if err != nil {
		return "", 0, false
	}
	if port, err = strconv.ParseUint(digits, 10, 16); err != nil {
		return "", 0, false
	}
	return host, port, true
}

func (e *Engine) pushdownRoute(ctx context.Context) control.Route {
	c := e.config.Pushdown
	e.pushdown = &pushdown.Link{
		Servers: e.db, Copies: e.mirror.driver.Copies, Changed: e.mirror.changed, Listen: c.Listen, Advertise: c.Advertise,
		Adopted: e.adopted(), Visiting: e.config.ReadOnly || e.options.Role == Attach,
	}
	if c.Via != "auto" {
		e.pushdown.Via = pushdown.Transport(c.Via)
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	return e.pushdown.Route(ctx)
}

// awaitPushdown gives a running route 5 the moment that it needs to follow what the mirror has just
// copied. A foreign table that is still out of step after that is left for the checks to report.
func (e *Engine) awaitPushdown(ctx context.Context) error {
	if route, err := e.need(ctx, status.RoutePushdown); err != nil || route.State != status.Running || e.adopted() {
		return err
	}
	began := time.Now()
	return pace.Until(ctx, pollEvery, func() (bool, error) {
		differences, err := e.pushdown.OutOfStep(ctx)
		return len(differences) == 0 || time.Since(began) > probeTimeout, err
	})
}
