package feed

import (
	"context"
	"time"

	"github.com/citibike-tui/citibike-tui/engine/internal/control"
	"github.com/citibike-tui/citibike-tui/engine/internal/gbfs"
)

const demoSeed = 2013

// player shows a reel's frames to the status view. A frame is stored as done only after its refresh
// has ended, so a crash can repeat a frame, which adds nothing, and can never skip one.
type player struct {
	feed   *Feed
	run    *control.Run
	server *gbfs.Server
	reel   gbfs.Reel
	// One of these two is the reel.
	recording *gbfs.Recording
	demo      *gbfs.Demo

	frame string
	stamp string // the frame's last_updated, as written
	// owed is true until both views have been refreshed from this player's port.
	owed  bool
	ended bool
}

func (f *Feed) newPlayer(ctx context.Context, run *control.Run) (*player, error) {
	p := &player{feed: f, run: run, owed: true}
	var stalled bool
	err := f.servers.PG.QueryRow(ctx, stateSQL).Scan(&p.frame, &stalled)
	if err != nil {
		return nil, err
	}
	if f.options.Demo {
		p.demo = gbfs.NewDemo(demoSeed)
		p.demo.Stall(stalled)
		p.reel = p.demo
		if next, ok := p.demo.Next(p.frame); ok {
			p.frame = next
		}
	} else {
		if p.recording, err = gbfs.OpenRecording(f.options.Folder); err != nil {
			return nil, err
		}
		p.reel, p.frame = p.recording, p.recording.Resume(p.frame)
		p.stamp = p.recording.Stamp(p.frame)
	}
	p.server, err = gbfs.Serve(p.reel, p.frame)
	return p, err
}

// step moves on when the frame on show is done with, and reports whether it has asked for a refresh.
func (p *player) step(ctx context.Context, vs views, served bool) (bool, error) {
	v := vs.status()
	if err := p.followStall(ctx); err != nil || !v.waiting() {
		return false, err
	}
	if p.owed {
		p.owed = false
		p.server.Show(p.frame)
		return true, p.feed.RunNow(ctx)
	}
	if p.ended {
		p.feed.played.Store(p.recording != nil && (vs.stations().waiting() || vs.stations().stopped()))
		return false, nil
	}
	if served && v.ended != 0 && (v.exception == "" || fileAtFault(v.exception)) {
		if v.failed() {
			p.run.Log.Warn("skipping a file", "file", p.frame, "error", explain(v.exception))
		}
		if err := p.advance(ctx); err != nil || p.ended {
			return err == nil, err
		}
	} else if v.failed() && !fileAtFault(v.exception) && v.now.Sub(time.Unix(v.ended, 0)) < 2*time.Second {
		return false, nil // ClickHouse is in trouble, so the same frame is tried again after a pause
	}
	if p.recording != nil && !p.feed.options.Hurry {
		return false, nil
	}
	return true, command(ctx, p.feed.servers, refreshSQL, StatusView)
}

func (p *player) advance(ctx context.Context) error {
	if _, err := p.feed.servers.PG.Exec(ctx, setFrameSQL, p.frame); err != nil {
		return err
	}
	next, ok := p.reel.Next(p.frame)
	p.run.Note(p.note(next, ok))
	if !ok {
		p.ended = true
		return nil
	}
	if p.recording != nil {
		before := p.stamp
		p.stamp = p.recording.Stamp(next)
		if plainlyLater := before != "" && len(p.stamp) == len(before) && p.stamp > before; !plainlyLater {
			if err := p.feed.options.Settle(ctx); err != nil {
				return err
			}
		}
	}
	p.frame = next
	p.server.Show(next)
	return nil
}

func (p *player) note(next string, more bool) string {
	switch {
	case p.recording != nil && more:
		return "next: " + next
	case p.recording != nil:
		return "the recording has ended"
	case more:
		return "loading two hours of history"
	default:
		return ""
	}
}

func (p *player) followStall(ctx context.Context) error {
	if p.demo == nil {
		return nil
	}
	var stalled bool
	if err := p.feed.servers.PG.QueryRow(ctx, stateSQL).Scan(nil, &stalled); err != nil {
		return err
	}
	p.demo.Stall(stalled)
	return nil
}
