package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"
)

var clickPipesPhases = map[string]Phase{
	"running": Running, "degraded": Degraded, "pausing": Pausing, "stopping": Pausing, "paused": Paused, "stopped": Paused,
	"failed": Failed, "internalerror": Failed, "completed": Finished,
}

// Pipe is a ClickPipe, and a key to ClickHouse Cloud's API. The three ids are UUIDs.
type Pipe struct {
	URL, Organization, Service, ID string
	KeyID, KeySecret               string
}

type clickPipe struct {
	ID, State string
	Source    struct {
		Postgres struct {
			Settings struct{ ReplicationSlotName string }
		}
	}
}

// ClickPipes is a pipe from Postgres. A key may make 10 requests in 10 seconds, of which watching takes 4 at most.
func ClickPipes(p Pipe) *Mirror {
	c := &client{product: "ClickPipes", section: "mirror.clickpipes", base: p.URL, user: p.KeyID, secret: p.KeySecret}
	all := "/v1/organizations/" + p.Organization + "/services/" + p.Service + "/clickpipes"
	path := all + "/" + p.ID
	m := &Mirror{
		Product: c.product, Name: "ClickPipe " + p.ID, DefaultSlot: peerDBSlotPrefix + "mirror_" + strings.ReplaceAll(p.ID, "-", "__"),
		client: c, every: 3 * time.Second, turn: make(chan struct{}, 1),
		commands: map[Command]request{
			Pause:  {http.MethodPatch, path + "/state", `{"command":"stop"}`},
			Resume: {http.MethodPatch, path + "/state", `{"command":"start"}`},
			Delete: {http.MethodDelete, path, ""},
		},
	}
	// A wrong organization or service is not found either, so only the service's own list proves a deletion.
	listed := func(ctx context.Context) (bool, error) {
		var list struct{ Result *[]clickPipe }
		if err := c.do(ctx, request{http.MethodGet, all, ""}, &list); err != nil {
			return false, err
		} else if list.Result == nil {
			return false, c.strange()
		}
		return slices.ContainsFunc(*list.Result, func(other clickPipe) bool { return other.ID == p.ID }), nil
	}
	m.read = func(ctx context.Context) (State, error) {
		var reply struct{ Result clickPipe }
		err := c.do(ctx, request{http.MethodGet, path, ""}, &reply)
		if notFound(err) {
			if m.state.Phase == Gone {
				return m.state, nil
			}
			if still, err := listed(ctx); err != nil {
				return State{}, err
			} else if still {
				return State{Phase: Deleting, Word: "being deleted"}, nil
			}
			return State{Phase: Gone}, nil
		} else if err != nil {
			return State{}, err
		}
		return c.state(clickPipesPhases, reply.Result.State, cmp.Or(reply.Result.Source.Postgres.Settings.ReplicationSlotName, m.DefaultSlot))
	}
	return m
}
