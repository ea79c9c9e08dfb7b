package teardown

import (
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/status"
)

// sighting is one answer of a probe.
type sighting struct {
	State  status.StepState `json:"state"`
	Detail string           `json:"detail"`
	At     time.Time        `json:"at"`
}

func done(detail string) (sighting, error) {
	return sighting{State: status.StepDone, Detail: detail}, nil
}
func todo(detail string) (sighting, error) {
	return sighting{State: status.StepToDo, Detail: detail}, nil
}

// Memory keeps what each line's probe last saw, for this process and, through a file, for the next.
// It never overrules a probe that answers, so a file that cannot be read or written costs only dates.
type Memory struct {
	Path     string
	ReadOnly bool

	mu   sync.Mutex
	seen map[string]sighting
}

func (m *Memory) remember(id string, s sighting) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.seen == nil {
		m.seen = map[string]sighting{}
	}
	m.seen[id] = s
}

// recall prefers the file where another process has looked since.
func (m *Memory) recall(id string) sighting {
	m.mu.Lock()
	defer m.mu.Unlock()
	if stored := m.load()[id]; stored.At.After(m.seen[id].At) {
		return stored
	}
	return m.seen[id]
}

func (m *Memory) load() map[string]sighting {
	stored := map[string]sighting{}
	data, _ := os.ReadFile(m.Path)
	_ = json.Unmarshal(data, &stored)
	return stored
}

func (m *Memory) save() {
	m.mu.Lock()
	defer m.mu.Unlock()
	stored := m.load()
	for id, s := range m.seen {
		if s.At.After(stored[id].At) {
			stored[id] = s
		}
	}
	if data, err := json.Marshal(stored); err == nil && !m.ReadOnly && os.MkdirAll(filepath.Dir(m.Path), 0o700) == nil {
		_ = os.WriteFile(m.Path, data, 0o600)
	}
}

// Forget drops the sightings, which say nothing of a pipeline that is being started again.
func (m *Memory) Forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.seen = nil
	_ = os.Remove(m.Path)
}
