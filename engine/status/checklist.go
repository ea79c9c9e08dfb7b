package status

import "time"

// Checklist is the teardown as it stands. Every line is probed afresh each time.
type Checklist struct {
	Steps []Step `json:"steps"`
	// OtherSlots are not the mirror's. They block nothing, and are dropped only when named.
	OtherSlots []Slot `json:"other_slots"`
}

// StepState is how a line of the checklist stands.
type StepState string

// The states of a [Step].
const (
	StepDone    StepState = "done"
	StepSkipped StepState = "skipped"
	StepToDo    StepState = "todo"
	// StepUnknown is for a line whose probe got no answer.
	StepUnknown StepState = "unknown"
	// StepManual is for a line that only the user can carry out; its Detail says how.
	StepManual StepState = "manual"
)

// Step is one line of the checklist.
type Step struct {
	// ID is one of sync, trips, gbfs_pull, gbfs_stations_pull, delivered, mirror, slot, services and data.
	ID string `json:"id"`
	// Stage numbers the five stages; several lines can share one.
	Stage  int       `json:"stage"`
	Title  string    `json:"title"`
	State  StepState `json:"state"`
	Detail string    `json:"detail,omitempty"`
	// LastSeen is set when the line's server has gone, and State is what was seen then.
	LastSeen time.Time `json:"last_seen,omitzero"`
	// Executes lists the statements and calls that the step makes.
	Executes []string `json:"executes,omitempty"`
	// Confirm is the word to type before a step that cannot be undone.
	Confirm string `json:"confirm,omitempty"`
	// Skippable is true for the line that may knowingly be left undone.
	Skippable bool `json:"skippable,omitempty"`
}

// Settled reports whether the line lets later ones run.
func (s Step) Settled() bool {
	return s.State == StepDone || s.State == StepSkipped || s.State == StepManual
}

// Next returns the only step that may run now, and false when none is left.
func (c Checklist) Next() (Step, bool) {
	for _, step := range c.Steps {
		if !step.Settled() {
			return step, true
		}
	}
	return Step{}, false
}
