package status

// Outcome is the result of a [Check].
type Outcome string

// The outcomes. Only a failure makes `doctor` exit 1.
const (
	Pass Outcome = "pass"
	Warn Outcome = "warn"
	Fail Outcome = "fail"
	// Skip is for a check that does not apply here, or whose server does not answer.
	Skip Outcome = "skip"
)

// Check is one line of the Checks screen and of `doctor`.
type Check struct {
	// ID is stable, for scripts.
	ID      string  `json:"id"`
	Title   string  `json:"title"`
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail"`
	// Remedy is set for every warning and failure.
	Remedy string `json:"remedy,omitempty"`
}
