// Package apitest stands in for the APIs of PeerDB and ClickPipes, on loopback, with one mirror each.
//
// As in the real ones, a command in the wrong state succeeds and does nothing, and one in the right
// state takes effect only after a while: here, after a read has seen the state in between.
package apitest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// The mirror's names and credentials.
const (
	Mirror       = "bikes"
	Organization = "0b5f3d1e-5a0c-4c57-9d3b-1f2e3d4c5b6a"
	Service      = "7c9e6679-7425-40de-944b-e07fc1f90ae7"
	Pipe         = "3f2b8c1a-9d4e-4f6a-8b7c-5e1d2c3b4a59"
	KeyID        = "a-key"
	Secret       = "hunter2-of-the-api"
)

// Fault answers a request in the API's place.
type Fault struct {
	Status int
	Header http.Header
	Body   string
}

// Server is one API.
type Server struct {
	*httptest.Server
	// OnDelete, if set, is called when the mirror goes.
	OnDelete func()

	mu sync.Mutex
	// states is the present state and those to come. The empty one is that of a deleted mirror.
	states   []string
	slot     string
	faults   []Fault
	requests int
	commands []string
}

func serve(t testing.TB, state string, routes func(*Server) http.Handler) *Server {
	s := &Server{states: []string{state}}
	handler := routes(s)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.requests++; len(s.faults) == 0 {
			handler.ServeHTTP(w, r)
			return
		}
		fault := s.faults[0]
		s.faults = s.faults[1:]
		for name, values := range fault.Header {
			w.Header()[name] = values
		}
		w.WriteHeader(fault.Status)
		fmt.Fprint(w, fault.Body)
	}))
	t.Cleanup(s.Close)
	return s
}

// Set gives the mirror its next states, one for each read.
func (s *Server) Set(states ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.states = states
}

// UseSlot makes the mirror one that was given a slot, and did not make its own.
func (s *Server) UseSlot(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.slot = name
}

// Fail has the next requests answered by the faults.
func (s *Server) Fail(faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = faults
}

// Seen returns the mirror's state, the number of requests, and the commands among them.
func (s *Server) Seen() (state string, requests int, commands string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.states[0], s.requests, fmt.Sprint(s.commands)
}

func (s *Server) read() string {
	state := s.states[0]
	if len(s.states) > 1 {
		if s.states = s.states[1:]; s.states[0] == "" && s.OnDelete != nil {
			s.OnDelete()
		}
	}
	return state
}

// command moves the mirror through states if it is in state from, or with an empty from in any.
func (s *Server) command(name, from string, states ...string) {
	if s.commands = append(s.commands, name); from == "" || s.states[0] == from {
		s.states = states
	}
}

// object is a JSON object.
type object map[string]any

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
}
