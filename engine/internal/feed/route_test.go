package feed

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/testbed"
	"github.com/citibike-tui/citibike-tui/engine/status"
)

func (r *rig) restartClickHouse(t *testing.T) {
	t.Helper()
	r.Shards[0].Kill()
	testbed.Must(t, r.Shards[0].Start(t.Context()))
	var epoch string
	testbed.Eventually(t, "ClickHouse", func() error { return r.CH.QueryRow(t.Context(), epochSQL).Scan(&epoch) })
	r.await(t, `SELECT epoch FROM ny_citibike_ctl.routes WHERE name = 'feed'`, "("+epoch+")")
}

func (r *rig) wantViews(t *testing.T, want string) {
	t.Helper()
	views, err := Views(t.Context(), r.Servers)
	testbed.Must(t, err)
	testbed.Must(t, testbed.Equal(views[0].State+" "+views[1].State, want))
}

func TestWantedStateOutlivesARestartOfClickHouse(t *testing.T) {
	r, p := running(t)
	p.serve("/status", file(t0+60, `{"station_id":"a"}`))
	r.restartClickHouse(t)
	r.awaitState(t, status.Running, "")
	r.await(t, `SELECT count(*) FROM ny_citibike.station_status`, `(2)`)

	testbed.Must(t, r.control.Set(t.Context(), status.RouteFeed, false))
	pulls := p.count("/status")
	r.restartClickHouse(t)
	r.wantViews(t, "stopped stopped")
	testbed.Must(t, testbed.Equal(p.count("/status"), pulls))
}

func TestViewStoppedOrDroppedByHandIsReportedAndLeftAlone(t *testing.T) {
	r, p := running(t)
	r.ExecCH(t, `SYSTEM STOP VIEW ny_citibike.gbfs_pull`)
	r.awaitState(t, status.Stopped, "stopped outside the console: gbfs_pull is stopped")
	r.quit()
	r = lead(t, r.Bed, p.options())
	r.restartClickHouse(t)
	r.wantViews(t, "stopped stopped")
	testbed.Must(t, r.control.Set(t.Context(), status.RouteFeed, true))

	r.ExecCH(t, `DROP VIEW ny_citibike.gbfs_stations_pull`)
	r.awaitState(t, status.Stopped, "stopped outside the console: gbfs_stations_pull does not exist")
	testbed.Must(t, r.control.Set(t.Context(), status.RouteFeed, true))
	r.wantViews(t, "ok ok")
}

func TestNoSnapshotLandsBeforeTheFirstStationRefreshHasEnded(t *testing.T) {
	p := publish(t)
	asked, release := make(chan struct{}, 2), make(chan struct{})
	p.handle("/stations", func(w http.ResponseWriter, req *http.Request) {
		asked <- struct{}{}
		<-release
		answer(http.StatusOK, file(t0, `{"station_id":"a","name":"Slow"}`))(w, req)
	})
	r := lead(t, testbed.Fresh(t), p.options())
	<-asked
	testbed.Must(t, r.sync(t.Context()))
	early := p.count("/status")
	close(release)
	r.await(t, `SELECT name FROM `+facts, `(Slow)`)
	r.want(t, `SELECT count(*) FROM ny_citibike_ctl.station_versions`, `(0)`)
	testbed.Must(t, testbed.Equal(early, 0))
}

func TestScheduledRefreshWakesTheSync(t *testing.T) {
	p, bed := publish(t), testbed.Fresh(t)
	options := p.options()
	options.StatusEvery = time.Second
	wakes := make(chan struct{})
	bed.Lead(t, New(bed.Servers, options).Route(), control.Route{Name: status.RouteSync, Work: func(ctx context.Context, run *control.Run) error {
		for {
			select {
			case <-run.Wakes():
				if p.count("/status") > 1 {
					close(wakes)
					<-ctx.Done()
					return nil
				}
			case <-ctx.Done():
				return nil
			}
		}
	}})
	select {
	case <-wakes:
	case <-time.After(testbed.Patience):
		t.Fatal("the sync was never woken")
	}
}

func TestUnreachableFeedFailsWithARemedyAndMovedFilesAreFollowed(t *testing.T) {
	p := publish(t)
	index := p.handlers["/gbfs.json"]
	p.handle("/gbfs.json", answer(http.StatusBadGateway, ""))
	options := p.options()
	options.StatusEvery = time.Second
	r := lead(t, testbed.Fresh(t), options)
	r.awaitState(t, status.Failing, "502 Bad Gateway. Check the address")
	p.handle("/gbfs.json", index)
	r.awaitState(t, status.Running, "")

	p.serve("/moved", file(t0+60, `{"station_id":"b"}`))
	p.serve("/gbfs.json", `{"data":{"feeds":[{"name":"station_information","url":"/stations"},{"name":"station_status","url":"/moved"}]}}`)
	p.handle("/status", answer(http.StatusNotFound, ""))
	r.await(t, `SELECT station_id FROM `+facts+` WHERE station_id = 'b'`, `(b)`)
}

func TestFeedIsPulledOnceOnACluster(t *testing.T) {
	p := publish(t)
	r := lead(t, testbed.Cluster(t), p.options())
	r.await(t, `SELECT name FROM `+facts, `(First)`)
	views := testbed.CH[uint64](t, r.Servers, `SELECT count() FROM clusterAllReplicas(?, system.view_refreshes)`, testbed.ClusterName)
	if views != 2 || p.count("/status") != 1 || p.count("/stations") != 1 {
		t.Errorf("%d views made the requests %v", views, p.requests)
	}
}

func TestRecordingSkipsBadFilesCountsLateOnesAndResumesOnANewPort(t *testing.T) {
	dir := t.TempDir()
	save := func(name, content string) {
		testbed.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	snapshot := func(number, seconds int) {
		save(fmt.Sprintf("station_status-%d.json", number), file(t0+seconds, `{"station_id":"a"}`))
	}
	play := func(bed *testbed.Bed, want string) {
		r := lead(t, bed, Options{Folder: dir, StatusEvery: rarely, StationsEvery: rarely})
		defer r.quit()
		testbed.Eventually(t, "the end", func() error { return testbed.Equal(r.feed.Played(), true) })
		testbed.Must(t, r.sync(t.Context()))
		r.want(t, `SELECT name, extract(epoch FROM polled_at)::int - 1700000000 FROM `+facts, want)
	}
	save("station_information.json", file(t0, `{"station_id":"a","name":"A"}`))
	snapshot(1, 10)
	snapshot(2, 30)
	snapshot(3, 20)
	save("station_status-4.json", `{"data":`)
	save("station_status-5.json.gz", "not gzip at all")
	snapshot(6, 40)
	bed := testbed.Fresh(t)
	play(bed, `(A,10) (A,30) (A,40)`)

	save("station_information.json", file(t0, `{"station_id":"a","name":"B"}`))
	snapshot(7, 50)
	play(bed, `(B,10) (B,30) (B,40) (B,50)`)
}

func TestDemoFinishesItsHistoryGoesLiveAndCanBeStalled(t *testing.T) {
	bed := testbed.Fresh(t)
	// As if a first start had been killed six minutes short of the present.
	bed.Exec(t, `UPDATE ny_citibike_ctl.feed SET frame = (extract(epoch FROM now())::bigint - 360)::text`)
	r := lead(t, bed, Options{Demo: true, StatusEvery: rarely, StationsEvery: rarely})
	r.await(t, `SELECT frame FROM ny_citibike_ctl.feed`, `(live)`)
	r.await(t, `SELECT count(DISTINCT polled_at) >= 3, count(name) = count(*) FROM `+facts, `(t,t)`)

	testbed.Must(t, SetStalled(t.Context(), r.Servers, true))
	changed := time.Now()
	testbed.Eventually(t, "the feed to age", func() error {
		if r.pull(t, StatusView).Rows > 0 {
			changed = time.Now()
		}
		return testbed.Equal(time.Since(changed) > 1500*time.Millisecond, true)
	})
	testbed.Must(t, SetStalled(t.Context(), r.Servers, false))
	testbed.Eventually(t, "a new snapshot", func() error { return testbed.Equal(r.pull(t, StatusView).Rows > 2000, true) })
}
