package apitest

import (
	"encoding/json"
	"net/http"
	"testing"
)

// PeerDB serves a running mirror under /api, as PeerDB's UI does. Errors have gRPC's form.
func PeerDB(t testing.TB) *Server {
	return serve(t, "STATUS_RUNNING", func(s *Server) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var request struct {
				FlowJobName, RequestedFlowState string
				IncludeFlowInfo                 bool
			}
			undecodable := json.NewDecoder(r.Body).Decode(&request)
			call := r.Method + " " + r.URL.Path
			switch user, password, given := r.BasicAuth(); {
			case !given:
				http.Redirect(w, r, "/login", http.StatusTemporaryRedirect)
			case user != "" || password != Secret:
				w.WriteHeader(http.StatusForbidden)
			case call != "POST /api/v1/mirrors/status" && call != "POST /api/v1/mirrors/state_change":
				reply(w, http.StatusNotFound, object{"code": 5, "message": "Not Found"})
			case undecodable != nil:
				reply(w, http.StatusBadRequest, object{"code": 3, "message": undecodable.Error()})
			case request.FlowJobName != Mirror || s.states[0] == "":
				reply(w, http.StatusNotFound, object{"code": 5, "message": "flow " + request.FlowJobName + " not found"})
			case call == "POST /api/v1/mirrors/status":
				body := object{"flowJobName": Mirror, "currentFlowState": s.read()}
				if request.IncludeFlowInfo {
					body["cdcStatus"] = object{"config": object{"replicationSlotName": s.slot}, "rowsSynced": "12"}
				}
				reply(w, http.StatusOK, body)
			default:
				s.changePeerDB(w, request.RequestedFlowState)
			}
		})
	})
}

func (s *Server) changePeerDB(w http.ResponseWriter, state string) {
	switch state {
	case "STATUS_PAUSED":
		s.command("pause", "STATUS_RUNNING", "STATUS_PAUSING", state)
	case "STATUS_RUNNING":
		s.command("resume", "STATUS_PAUSED", "STATUS_PAUSED", state)
	case "STATUS_TERMINATING":
		s.command("delete", "", state, "")
	default:
		reply(w, http.StatusBadRequest, object{"code": 3, "message": "illegal state change requested"})
		return
	}
	reply(w, http.StatusOK, object{})
}
