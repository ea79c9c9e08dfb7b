package api

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

const (
	requestTimeout = 20 * time.Second
	maxReplyBytes  = 4 << 20
	// A rate limit is waited out for usualHold where the reply names no time, and never for more than longestHold.
	usualHold   = 10 * time.Second
	longestHold = time.Minute
)

// A redirect is not followed: it leads to a login page, or takes the secret elsewhere.
var web = &http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

type request struct{ method, path, body string }

// client makes requests with Basic authentication.
type client struct {
	product, base string
	user, secret  string
	// section is where the settings are, such as mirror.peerdb.
	section string
	// held is the latest rate limit. Until it ends, no request is made.
	held atomic.Pointer[refusal]
}

// refusal is a reply whose status is not a success.
type refusal struct {
	status int
	// said is the API's own message, and text the whole error.
	said, text string
	until      time.Time
}

func (r *refusal) Error() string { return r.text }

func refusedWith(err error, status int) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.status == status
}

func limited(err error) bool  { return refusedWith(err, http.StatusTooManyRequests) }
func notFound(err error) bool { return refusedWith(err, http.StatusNotFound) }

// do decodes the reply, if it has a body, into result.
func (c *client) do(ctx context.Context, r request, result any) error {
	if held := c.held.Load(); held != nil && time.Now().Before(held.until) {
		return held
	}
	req, err := http.NewRequestWithContext(ctx, r.method, c.base+r.path, strings.NewReader(r.body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	if c.secret != "" {
		req.SetBasicAuth(c.user, c.secret)
	}
	reply, err := web.Do(req)
	if err != nil {
		return fmt.Errorf("%s: %w", c.product, err)
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes))
	switch {
	case reply.StatusCode >= http.StatusMultipleChoices:
		return c.refused(reply, body)
	case err != nil:
		return fmt.Errorf("%s: read its reply: %w", c.product, err)
	case len(body) > 0 && json.Unmarshal(body, result) != nil:
		return c.strange()
	}
	return nil
}

func (c *client) strange() error {
	return fmt.Errorf("the reply from %s is not that of %s's API, or is larger than 4 MiB. Check %s.url", c.base, c.product, c.section)
}

func (c *client) refused(reply *http.Response, body []byte) error {
	var said struct{ Message, Error string }
	_ = json.Unmarshal(body, &said) // a proxy's page has no message to pass on
	r := &refusal{status: reply.StatusCode, said: c.redact(cmp.Or(said.Message, said.Error))}
	remedy := "Try again later"
	switch status := r.status; {
	case status == http.StatusTooManyRequests:
		hold := holdOf(reply.Header)
		r.until, remedy = time.Now().Add(hold), fmt.Sprintf("Its rate limit ends within %s", hold.Round(time.Second))
		defer c.held.Store(r)
	case status == http.StatusFailedDependency:
		remedy = "The ClickHouse service is idle or stopped: start it"
	case status < http.StatusBadRequest, status == http.StatusUnauthorized, status == http.StatusForbidden:
		remedy = "Check the address and the credentials in [" + c.section + "]"
	case status < http.StatusInternalServerError:
		remedy = "Check the settings in [" + c.section + "]"
	}
	answer := strings.TrimSpace(fmt.Sprint(r.status, " ", http.StatusText(r.status)))
	if r.said != "" {
		answer += fmt.Sprintf(": %.300q", r.said)
	}
	r.text = fmt.Sprintf("%s answered %s. %s", c.product, answer, remedy)
	return r
}

// holdOf reads the seconds to wait. ClickHouse Cloud has a header of its own for them.
func holdOf(header http.Header) time.Duration {
	seconds, err := strconv.ParseFloat(cmp.Or(header.Get("Retry-After"), header.Get("X-RateLimit-Reset")), 64)
	if err != nil || !(seconds >= 0) {
		return usualHold
	}
	return time.Duration(min(seconds+0.5, longestHold.Seconds()) * float64(time.Second))
}

// redact is for text from the server, which may quote the request.
func (c *client) redact(text string) string {
	if c.secret == "" {
		return text
	}
	return strings.NewReplacer(base64.StdEncoding.EncodeToString([]byte(c.user+":"+c.secret)), "xxxxx", c.secret, "xxxxx").Replace(text)
}

// state puts a product's word into a phase.
func (c *client) state(phases map[string]Phase, word, slot string) (State, error) {
	if word == "" {
		return State{}, c.strange()
	}
	word = strings.ToLower(c.redact(word))
	return State{Phase: cmp.Or(phases[word], Preparing), Word: fmt.Sprintf("%.40s", word), Slot: slot}, nil
}
