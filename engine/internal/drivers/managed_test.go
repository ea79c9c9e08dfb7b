package drivers

import (
	"context"
	"encoding/base64"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/drivers/api"
	"github.com/citibike-tui/citibike-tui/engine/internal/drivers/apitest"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func peerDB(t *testing.T) (*apitest.Server, *Managed) {
	server := apitest.PeerDB(t)
	return server, &Managed{API: api.PeerDB(server.URL+"/api", apitest.Secret, apitest.Mirror)}
}

func pipeAt(server *apitest.Server) api.Pipe {
	return api.Pipe{URL: server.URL, Organization: apitest.Organization, Service: apitest.Service, ID: apitest.Pipe, KeyID: apitest.KeyID, KeySecret: apitest.Secret}
}

func clickPipes(t *testing.T) (*apitest.Server, *Managed) {
	server := apitest.ClickPipes(t)
	return server, &Managed{API: api.ClickPipes(pipeAt(server))}
}

// product makes a stand-in, and a driver that is pointed at it.
type product func(*testing.T) (*apitest.Server, *Managed)

func wantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), apitest.Secret) {
			t.Errorf("want an error with %q and no secret, got %v", phrase, err)
		}
	}
}

func wantSeen(t *testing.T, server *apitest.Server, state, commands string) {
	t.Helper()
	if gotState, _, got := server.Seen(); gotState != state || got != commands {
		t.Errorf("the mirror is %q after %s, want %q after %s", gotState, got, state, commands)
	}
}

func TestCommandsReturnOnceTheyHaveTakenEffect(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		product         product
		paused, running string
	}{"peerdb": {peerDB, "STATUS_PAUSED", "STATUS_RUNNING"}, "clickpipes": {clickPipes, "Paused", "Running"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, m := c.product(t)
			ctx := t.Context()
			testbed.Must(t, m.Stop(ctx))
			wantSeen(t, server, c.paused, "[pause]")
			if remains, err := m.Remains(ctx); err != nil || !strings.HasSuffix(remains, "is paused") {
				t.Errorf("a paused mirror leaves %q, %v", remains, err)
			}
			testbed.Must(t, m.Start(ctx))
			wantSeen(t, server, c.running, "[pause resume]")
			testbed.Must(t, m.Delete(ctx)) // which runs into ClickPipes' rate limit
			testbed.Must(t, m.Delete(ctx))
			testbed.Must(t, m.Stop(ctx))
			wantError(t, m.Start(ctx), "does not exist")
			wantSeen(t, server, "", "[pause resume delete]")
			if remains, err := m.Remains(ctx); err != nil || remains != "" {
				t.Errorf("a deleted mirror leaves %q, %v", remains, err)
			}
		})
	}
}

func TestCommandIsNotSpentOnAStateThatIgnoresIt(t *testing.T) {
	t.Parallel()
	server, m := peerDB(t)
	server.Set("STATUS_PAUSING", "STATUS_PAUSING", "STATUS_PAUSED")
	testbed.Must(t, m.Start(t.Context()))
	wantSeen(t, server, "STATUS_RUNNING", "[resume]")

	server.Set("STATUS_SNAPSHOT")
	wantError(t, m.Stop(t.Context()), "is snapshot", "cannot be told to pause")

	server.Set("STATUS_PAUSING")
	ctx, cancel := context.WithCancel(t.Context())
	_, before, _ := server.Seen()
	stopped := make(chan error)
	go func() { stopped <- m.Stop(ctx) }()
	testbed.Eventually(t, "two reads", func() error { _, n, _ := server.Seen(); return testbed.Equal(n >= before+2, true) })
	cancel()
	wantError(t, <-stopped, "is still pausing")
}

func TestEveryPublishedStateIsARouteState(t *testing.T) {
	t.Parallel()
	for want, words := range map[status.State]string{
		status.Running:  "STATUS_RUNNING STATUS_PAUSING Running Pausing Stopping",
		status.Starting: "STATUS_SETUP STATUS_SNAPSHOT STATUS_RESYNC STATUS_MODIFYING STATUS_UNKNOWN Provisioning Snapshot NewlyInvented",
		status.Stopped:  "STATUS_PAUSED STATUS_COMPLETED STATUS_TERMINATING STATUS_TERMINATED Paused Stopped Completed",
		status.Failing:  "STATUS_FAILED Failed InternalError Degraded",
	} {
		for word := range strings.FieldsSeq(words) {
			open := clickPipes
			if strings.HasPrefix(word, "STATUS_") {
				open = peerDB
			}
			server, m := open(t)
			server.Set(word)
			if seen, err := m.Observe(t.Context()); err != nil || seen.State != want {
				t.Errorf("%s: got %+v, %v, want %s", word, seen, err, want)
			}
		}
	}
}

func TestNoFailureIsTakenForADeletionOrShowsTheSecret(t *testing.T) {
	t.Parallel()
	header := base64.StdEncoding.EncodeToString([]byte(apitest.KeyID + ":" + apitest.Secret))
	for want, fault := range map[string]apitest.Fault{
		"idle or stopped":                 {Status: 424, Body: `{"status": 424, "error": "Current state: idle"}`},
		`"bad xxxxx in Basic xxxxx\x1b"`:  {Status: 400, Body: `{"error": "bad ` + apitest.Secret + ` in Basic ` + header + `\u001b"}`},
		"502 Bad Gateway. Try again":      {Status: 502, Body: "<html>" + apitest.Secret},
		"is not that of ClickPipes's API": {Status: 200, Body: "<html>"},
		"Check mirror.clickpipes.url":     {Status: 200, Body: `{"hello": 1}`},
		"rate limit ends within 1m0s":     {Status: 429, Header: http.Header{"Retry-After": {"86400"}}},
	} {
		server, m := clickPipes(t)
		server.Fail(fault)
		_, err := m.Remains(t.Context())
		wantError(t, err, want)
	}

	flows, pipes := apitest.PeerDB(t), apitest.ClickPipes(t)
	otherKey, otherService := pipeAt(pipes), pipeAt(pipes)
	otherKey.KeySecret, otherService.Service = "wrong", apitest.Organization
	for want, mirror := range map[string]*api.Mirror{
		"403 Forbidden. Check the address and the credentials in [mirror.peerdb]": api.PeerDB(flows.URL+"/api", "wrong", apitest.Mirror),
		"307 Temporary Redirect":  api.PeerDB(flows.URL+"/api", "", apitest.Mirror),
		"PeerDB answered 404":     api.PeerDB(flows.URL, apitest.Secret, apitest.Mirror),
		"401 Unauthorized":        api.ClickPipes(otherKey),
		"ClickPipes answered 404": api.ClickPipes(otherService),
	} {
		wantError(t, (&Managed{API: mirror}).Delete(t.Context()), want)
	}
	wantSeen(t, flows, "STATUS_RUNNING", "[]")
	wantSeen(t, pipes, "Running", "[]")
}

func TestCommandOutlastsMaintenanceAndWaitsOutARateLimit(t *testing.T) {
	t.Parallel()
	server, m := peerDB(t)
	maintenance := apitest.Fault{Status: 503, Body: `{"code": 14, "message": "PeerDB is under maintenance"}`}
	server.Fail(maintenance, apitest.Fault{Status: 429, Header: http.Header{"Retry-After": {"1"}}})
	began := time.Now()
	testbed.Must(t, m.Stop(t.Context()))
	if _, requests, _ := server.Seen(); requests != 6 || time.Since(began) < time.Second {
		t.Errorf("%d requests in %s, want the two that failed, a read, the command and two reads", requests, time.Since(began))
	}
	server.Fail(maintenance, maintenance, maintenance, maintenance, maintenance)
	wantError(t, m.Start(t.Context()), "503", "under maintenance")
}

func TestWatchingStaysWithinTheRateLimitAndOutlastsIt(t *testing.T) {
	t.Parallel()
	server, m := clickPipes(t)
	began := time.Now()
	looks := func() int {
		for range 100 {
			if seen, err := m.Observe(t.Context()); err != nil || seen.State != status.Running {
				t.Fatalf("%+v, %v", seen, err)
			}
		}
		_, requests, _ := server.Seen()
		return requests
	}
	looks()
	server.Fail(apitest.Fault{Status: 429, Header: http.Header{"X-Ratelimit-Reset": {"20"}}})
	testbed.Eventually(t, "the request that is refused", func() error { return testbed.Equal(looks(), 2) })
	if took := time.Since(began); took < 2500*time.Millisecond {
		t.Errorf("a second request after %s would use more than 4 of a key's 10 in 10 s", took)
	}
}
