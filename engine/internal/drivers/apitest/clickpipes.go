package apitest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"
)

// ClickPipes serves a running pipe, to a key that may make 10 requests in 10 seconds.
func ClickPipes(t testing.TB) *Server {
	const limit, window = 10, 10 * time.Second
	const all = "/v1/organizations/" + Organization + "/services/" + Service + "/clickpipes"
	var recent []time.Time
	return serve(t, "Running", func(s *Server) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			refuse := func(status int, why string) { reply(w, status, object{"status": status, "error": why}) }
			answer := func(result any) { reply(w, http.StatusOK, object{"status": http.StatusOK, "result": result}) }
			pipe := func(state string) object {
				return object{"id": Pipe, "state": state, "source": object{"postgres": object{"settings": object{"replicationSlotName": s.slot}}}}
			}
			if key, secret, _ := r.BasicAuth(); key != KeyID || secret != Secret {
				refuse(http.StatusUnauthorized, "Invalid credentials")
				return
			}
			if recent = slices.DeleteFunc(recent, func(at time.Time) bool { return time.Since(at) > window }); len(recent) == limit {
				w.Header().Set("X-RateLimit-Reset", fmt.Sprint((window - time.Since(recent[0])).Seconds()))
				refuse(http.StatusTooManyRequests, "Too many requests")
				return
			}
			recent = append(recent, time.Now())
			var change struct{ Command string }
			_ = json.NewDecoder(r.Body).Decode(&change) // only a PATCH has a body
			switch call, gone := r.Method+" "+r.URL.Path+" "+change.Command, s.states[0] == ""; {
			case call == "GET "+all+" " && gone:
				answer([]object{})
			case call == "GET "+all+" ":
				answer([]object{pipe(s.states[0])})
			case gone:
				refuse(http.StatusNotFound, "Not found")
			case call == "GET "+all+"/"+Pipe+" ":
				answer(pipe(s.read()))
			case call == "PATCH "+all+"/"+Pipe+"/state stop":
				s.command("pause", "Running", "Pausing", "Paused")
				answer(pipe(s.states[0]))
			case call == "PATCH "+all+"/"+Pipe+"/state start":
				s.command("resume", "Paused", "Paused", "Running")
				answer(pipe(s.states[0]))
			case call == "DELETE "+all+"/"+Pipe+" ":
				s.command("delete", "", s.states[0], "")
				reply(w, http.StatusOK, object{"status": http.StatusOK})
			default:
				refuse(http.StatusNotFound, "Not found")
			}
		})
	})
}
