package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"
)

// peerDBSlotPrefix and a mirror's name make the name of its slot. ClickPipes runs on PeerDB.
const peerDBSlotPrefix = "peerflow_slot_"

var peerDBPhases = map[string]Phase{
	"running": Running, "pausing": Pausing, "paused": Paused, "failed": Failed, "completed": Finished,
	"terminating": Deleting, "terminated": Gone,
}

type peerDBRequest struct {
	Name  string `json:"flowJobName"`
	State string `json:"requestedFlowState,omitempty"`
	// The mirror's configuration names its slot. Its batches and its snapshot are long lists.
	Info       bool `json:"includeFlowInfo,omitempty"`
	NoBatches  bool `json:"excludeBatches,omitempty"`
	NoSnapshot bool `json:"excludeSnapshotStatus,omitempty"`
}

func (r peerDBRequest) to(path string) request {
	body, _ := json.Marshal(r) // strings and flags always encode
	return request{http.MethodPost, "/v1/mirrors/" + path, string(body)}
}

// PeerDB is a mirror by its name. The password is that of PeerDB's UI, which takes it with no user.
func PeerDB(url, password, name string) *Mirror {
	c := &client{product: "PeerDB", section: "mirror.peerdb", base: url, secret: password}
	change := func(state string) request { return peerDBRequest{Name: name, State: state}.to("state_change") }
	m := &Mirror{
		Product: c.product, Name: "PeerDB mirror " + name, DefaultSlot: peerDBSlotPrefix + name,
		client: c, every: time.Second, turn: make(chan struct{}, 1),
		commands: map[Command]request{Pause: change("STATUS_PAUSED"), Resume: change("STATUS_RUNNING"), Delete: change("STATUS_TERMINATING")},
	}
	m.read = func(ctx context.Context) (State, error) {
		var reply struct {
			CurrentFlowState string
			CDCStatus        struct {
				Config struct{ ReplicationSlotName string }
			}
		}
		err := c.do(ctx, peerDBRequest{Name: name, Info: true, NoBatches: true, NoSnapshot: true}.to("status"), &reply)
		// A wrong path is not found either, but then the message does not name the mirror.
		if r, ok := errors.AsType[*refusal](err); ok && notFound(err) && r.said == c.redact("flow "+name+" not found") {
			return State{Phase: Gone}, nil
		} else if err != nil {
			return State{}, err
		}
		return c.state(peerDBPhases, strings.TrimPrefix(reply.CurrentFlowState, "STATUS_"), cmp.Or(reply.CDCStatus.Config.ReplicationSlotName, m.DefaultSlot))
	}
	return m
}
