// Package tui is the console: six screens on one engine.
//
// This package is the frame. It opens the engine, reads its status, routes keys
// and draws the header, the footer and the dialogs. Each screen, pane and widget
// is a package under internal. They share one keymap and one theme, hold no SQL,
// and do their I/O in commands, never in Update or View.
package tui

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"github.com/citibike-tui/citibike-tui/engine"
	"github.com/citibike-tui/citibike-tui/tui/internal/dialog"
	"github.com/citibike-tui/citibike-tui/tui/internal/keymap"
	"github.com/citibike-tui/citibike-tui/tui/internal/logview"
	"github.com/citibike-tui/citibike-tui/tui/internal/paint"
	"github.com/citibike-tui/citibike-tui/tui/internal/rescue"
	"github.com/citibike-tui/citibike-tui/tui/internal/theme"
	"github.com/citibike-tui/citibike-tui/tui/internal/ui"
)

// Run shows the console on standard input and output, which must be a terminal,
// until the user quits or ctx ends. It draws first, opens the engine meanwhile,
// and closes it before it returns. A mistake in config.Keys is an [engine.ErrInvalid].
func Run(ctx context.Context, config engine.Config) error {
	keys, err := keymap.New(config.Keys)
	if err != nil {
		return fmt.Errorf("%w: %w", engine.ErrInvalid, err)
	}
	release, err := rescue.Watch(os.Stdin)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	kit := ui.Kit{Theme: theme.Detect(), Keys: keys, Now: time.Now}
	m := newModel(ctx, kit, termenv.Copy)
	program := paint.Program(ctx, os.Stdout, m, tea.WithMouseCellMotion(), tea.WithoutSignalHandler())
	context.AfterFunc(ctx, program.Quit)

	var background sync.WaitGroup
	journal := logview.NewJournal()
	background.Go(func() { relay(ctx, journal, program) })
	background.Go(func() {
		options := engine.Options{Role: engine.Serve, Interactive: true, Logger: slog.New(journal), Confirm: confirmer(ctx, kit, program)}
		e, err := engine.Open(ctx, config, options)
		program.Send(opened{e, err})
		if err == nil {
			<-ctx.Done()
			e.Close()
		}
	})

	_, err = program.Run()
	err = errors.Join(err, m.failure, release())
	cancel()
	slow := time.AfterFunc(time.Second, func() { fmt.Fprintln(os.Stderr, "Finishing the routes' batches and stopping…") })
	defer slow.Stop()
	background.Wait()
	return err
}

// relay hands the log to the console, in batches, so that a burst costs few frames.
func relay(ctx context.Context, journal logview.Journal, program *tea.Program) {
	const pause = 50 * time.Millisecond
	for ctx.Err() == nil {
		program.Send(journal.Next(ctx))
		time.Sleep(pause)
	}
}

// confirmer puts the engine's questions to the user. Quitting is a no.
func confirmer(ctx context.Context, kit ui.Kit, program *tea.Program) func(string) bool {
	return func(question string) bool {
		answer := make(chan bool, 1)
		give := func(yes bool) func() tea.Cmd { return ui.Do(func() { answer <- yes }) }
		program.Send(&dialog.Question{
			Kit: kit, Title: "Install", Body: dialog.Prose(kit, question), Selected: 1,
			Answers: []dialog.Answer{{Label: "Yes", Pick: give(true)}, {Label: "No", Pick: give(false)}},
		})
		select {
		case yes := <-answer:
			return yes
		case <-ctx.Done():
			return false
		}
	}
}
