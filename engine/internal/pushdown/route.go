package pushdown

import (
	"cmp"
	"context"
	"errors"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

var wantedSQL = db.PG("pushdown/server.sql#wanted")

// Route is route 5 as these servers allow it. It only reads. If Postgres cannot be asked just now, the
// choice is left to the route's start.
func (l *Link) Route(ctx context.Context) control.Route {
	route := control.Route{Name: status.RoutePushdown, Work: l.work}
	s, err := l.survey(ctx)
	if err != nil {
		return route
	}
	transport, why := l.choose(s)
	if route.Unavailable = string(why); transport == PGClickHouse {
		route.Switch, route.Standalone = direct{l}, true
	}
	return route
}

// direct shows that pg_clickhouse works with no engine running. There is nothing to switch: a
// stopped route is only a wish, which makes queries leave the foreign tables out of search_path.
type direct struct{ *Link }

func (direct) Start(context.Context) error  { return nil }
func (direct) RunNow(context.Context) error { return nil }

func (d direct) Stop(context.Context) error {
	if d.Adopted {
		return errors.New("an adopted deployment has nowhere to store that route pushdown is stopped. Switch search_path on the Query screen, or use query --local")
	}
	return nil
}

func (d direct) Observe(ctx context.Context) (control.Observed, error) {
	transport, err := d.Transport(ctx)
	if err != nil || transport != PGClickHouse {
		return control.Observed{State: status.Stopped, Dropped: true, Detail: "server " + db.ForeignServer + " is missing"}, err
	}
	wanted, remark := d.Adopted, ""
	if !wanted {
		err = d.Servers.PG.QueryRow(ctx, wantedSQL).Scan(&wanted, &remark)
	}
	if !wanted {
		return control.Observed{State: status.Stopped}, err
	}
	return control.Observed{State: status.Running, Detail: cmp.Or(remark, "via "+string(PGClickHouse))}, nil
}
