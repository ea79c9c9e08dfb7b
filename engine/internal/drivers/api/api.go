// Package api reads and changes the state of one mirror through the HTTP API of PeerDB or ClickPipes.
//
// Both products are told apart only by their requests and their words for a state. A [Mirror] paces
// its reads, honours a rate limit, and keeps its secret out of every error.
package api

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/citibike-tui/citibike-tui/engine/internal/pace"
)

// Phase is a mirror's state, in words that fit both products.
type Phase int

// The phases. A state that this program does not know counts as Preparing, in which nothing is assumed.
const (
	Preparing Phase = iota + 1
	Running
	Degraded
	Pausing
	Paused
	Failed
	Finished
	Deleting
	Gone
)

// State is one answer about a mirror.
type State struct {
	Phase Phase
	// Word is the product's own, in lower case.
	Word string
	// Slot is empty when the answer does not name it.
	Slot string
}

// Command is a change of state.
type Command string

// The commands.
const (
	Pause  Command = "pause"
	Resume Command = "resume"
	Delete Command = "delete"
)

const (
	// staleLimit is how long an answer may stand in for those that a rate limit withholds.
	staleLimit = 30 * time.Second
	// attempts is how often a command is tried while the API is busy or broken.
	attempts = 5
)

// Mirror is one mirror of one product. It is safe for concurrent use.
type Mirror struct {
	// Product and Name are for messages.
	Product, Name string
	// DefaultSlot is the slot that the product makes for this mirror, unless it is given another.
	DefaultSlot string

	client   *client
	commands map[Command]request
	read     func(context.Context) (State, error)
	// every is the least time between two reads.
	every time.Duration

	turn         chan struct{} // guards the rest, and can be waited for under a context
	state        State
	err          error
	asked, heard time.Time
}

// State returns a recent answer, however often it is called.
func (m *Mirror) State(ctx context.Context) (State, error) { return m.since(ctx, time.Time{}) }

// since returns an answer to a question that was put after the given time.
func (m *Mirror) since(ctx context.Context, oldest time.Time) (State, error) {
	select {
	case m.turn <- struct{}{}:
		defer func() { <-m.turn }()
	case <-ctx.Done():
		return State{}, ctx.Err()
	}
	if time.Since(m.asked) >= m.every || m.asked.Before(oldest) {
		asked := time.Now()
		state, err := m.read(ctx)
		if ctx.Err() != nil {
			return State{}, errors.Join(err, ctx.Err())
		}
		if m.asked, m.err = asked, err; err == nil {
			m.state, m.heard = state, asked
		}
	}
	if m.err == nil || limited(m.err) && m.heard.After(oldest) && time.Since(m.heard) < staleLimit {
		return m.state, nil
	}
	return State{}, m.err
}

// Follow hands fresh states to done, until that returns true or fails.
func (m *Mirror) Follow(ctx context.Context, done func(State) (bool, error)) error {
	for pause := m.every / 4; ; pause = min(2*pause, m.every) {
		state, err := persist(ctx, m.every, func() (State, error) { return m.since(ctx, time.Now()) })
		if err != nil {
			return err
		}
		if finished, err := done(state); finished || err != nil {
			return err
		}
		if err := pace.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// Send asks for a change, which takes effect later or not at all. Each command is safe to repeat.
func (m *Mirror) Send(ctx context.Context, command Command) error {
	_, err := persist(ctx, m.every, func() (struct{}, error) { return struct{}{}, m.client.do(ctx, m.commands[command], new(struct{})) })
	if command == Delete && notFound(err) {
		return nil // the next read tells whether it is the mirror that is missing
	}
	return err
}

// Show is the request that Send makes, with no secret in it.
func (m *Mirror) Show(command Command) string {
	r := m.commands[command]
	return strings.TrimSpace(r.method + " " + m.client.base + r.path + " " + r.body)
}

// persist tries again after a rate limit or a fault of the server.
func persist[T any](ctx context.Context, pause time.Duration, call func() (T, error)) (T, error) {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = pause / 2
	var last error
	value, err := backoff.Retry(ctx, func() (T, error) {
		value, err := call()
		refusal, refused := errors.AsType[*refusal](err)
		switch last = err; {
		case limited(err):
			return value, &backoff.RetryAfterError{Duration: time.Until(refusal.until)}
		case err != nil && (!refused || refusal.status < 500):
			return value, backoff.Permanent(err)
		}
		return value, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(attempts))
	if err != nil {
		err = last
	}
	return value, err
}
