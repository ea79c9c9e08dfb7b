package gbfs

import (
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"
)

// Reel is a feed that this process plays: a sequence of named status files, called frames.
type Reel interface {
	// Stations returns the station_information file.
	Stations() ([]byte, error)
	// Status returns the station_status file of a frame.
	Status(frame string) ([]byte, error)
	// Next returns the frame after the given one, or the first after "". It is false at the end.
	Next(frame string) (string, bool)
	// Zone is the system's time zone, if known.
	Zone() string
}

// Server plays a [Reel] over loopback HTTP. It serves the same frame until it is shown another,
// so a request that is retried or cut short loses nothing.
type Server struct {
	http  *http.Server
	files Files

	mu     sync.Mutex
	frame  string
	served bool
}

// Serve starts a server on a free port, showing frame.
func Serve(reel Reel, frame string) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("feed: cannot serve the feed on loopback: %w. Check that 127.0.0.1 is up", err)
	}
	base := "http://" + listener.Addr().String()
	s := &Server{
		frame: frame,
		files: Files{Stations: base + "/station_information.json", Status: base + "/station_status.json", Zone: reel.Zone()},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /station_information.json", func(w http.ResponseWriter, _ *http.Request) {
		body, err := reel.Stations()
		reply(w, body, err)
	})
	mux.HandleFunc("GET /station_status.json", func(w http.ResponseWriter, _ *http.Request) {
		body, err := reel.Status(s.take())
		reply(w, body, err)
	})
	s.http = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }()
	return s, nil
}

// reply answers a file that cannot be read with a status that ClickHouse does not retry.
func reply(w http.ResponseWriter, body []byte, err error) {
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(body)
}

// Files returns the server's addresses.
func (s *Server) Files() Files { return s.files }

// Show makes frame the one that is served.
func (s *Server) Show(frame string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.frame, s.served = frame, false
}

// Served reports whether the frame on show has been asked for.
func (s *Server) Served() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.served
}

func (s *Server) take() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.served = true
	return s.frame
}

// Close stops the server.
func (s *Server) Close() { _ = s.http.Close() }
