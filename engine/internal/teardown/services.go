package teardown

import (
	"context"
	"errors"
	"strings"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/db"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func (p *Pipeline) servicesLine() line {
	step := status.Step{ID: "services", Stage: stageServices, Title: "The services are gone"}
	if p.Store != nil {
		step.Executes = []string{"stop the embedded servers; their data stays"}
	}
	return line{Step: step, probe: p.probeServices, run: p.halt}
}

func (p *Pipeline) probeServices(ctx context.Context) (sighting, error) {
	var remarks []string
	if p.Store != nil {
		switch alive := p.Store.Alive(); {
		case len(alive) == 0 && p.Store.Halted():
			remarks = append(remarks, "the embedded servers are stopped")
		case len(alive) == 0:
			return todo("the embedded servers are down, and about to be started again")
		case p.Borrowed:
			remarks = append(remarks, "the embedded servers run only for this command")
		default:
			return todo("the embedded " + strings.Join(alive, " and ") + " still run")
		}
	}
	if p.OwnPostgres {
		_, err := p.Servers.PGVersion(ctx)
		remarks = append(remarks, ownServer("Postgres at "+p.Servers.PGAddress(), err))
	}
	if p.OwnClickHouse {
		_, err := p.Servers.CHVersion(ctx)
		remarks = append(remarks, ownServer("ClickHouse at "+p.Servers.CHAddress(), err))
	}
	seen := sighting{State: status.StepDone, Detail: strings.Join(remarks, ". ")}
	if p.OwnPostgres || p.OwnClickHouse {
		seen.State = status.StepManual
	}
	return seen, nil
}

// ownServer never says that a service is deleted: from here, silence looks the same as a pause or a
// firewall.
func ownServer(name string, err error) string {
	if err == nil || db.Classify(err) == db.BadPassword {
		return name + " still answers: stop or delete it where it is hosted"
	}
	return name + " does not answer: check where it is hosted that it is deleted, since that cannot be seen from here"
}

// halt first stores every route as stopped, so that the next start of the servers starts none.
func (p *Pipeline) halt(ctx context.Context) error {
	if err := p.pin(ctx, control.Names...); err != nil && db.Classify(err) != db.Unreachable {
		return err
	}
	if p.Store == nil {
		return errors.New("these servers are not this program's to stop")
	}
	return p.Store.Halt(ctx)
}

func (p *Pipeline) dataLine() line {
	step := status.Step{ID: "data", Stage: stageServices, Title: "The embedded servers' data is deleted", Confirm: "delete data"}
	for _, path := range p.Store.DataPaths() {
		step.Executes = append(step.Executes, "delete "+path)
	}
	return line{
		Step: step,
		probe: func(context.Context) (sighting, error) {
			if p.Store.HasData() {
				return todo("it is still on disk")
			}
			return done("nothing of it is on disk")
		},
		run: p.Store.DeleteData,
	}
}
