package main

import (
	"bufio"
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/citibike-tui/citibike-tui/engine"
)

var globals struct {
	config, dataDir, feed string
	readOnly              bool
}

func init() {
	flags := root.PersistentFlags()
	flags.StringVar(&globals.config, "config", "", "read settings from `FILE`")
	flags.StringVar(&globals.dataDir, "data-dir", "", "keep the store in `DIR` (default: one folder per feed)")
	flags.StringVar(&globals.feed, "feed", "", "`SOURCE`: demo, citibike, the URL of a gbfs.json, or a recorded folder")
	flags.BoolVar(&globals.readOnly, "read-only", false, "create and change nothing")
}

// loadConfig lays the global flags over the variables, the file and the defaults.
func loadConfig() (engine.Config, error) {
	config, err := engine.LoadConfig(globals.config)
	config.DataDir = cmp.Or(globals.dataDir, config.DataDir)
	config.Feed.Source = cmp.Or(globals.feed, config.Feed.Source)
	if root.PersistentFlags().Changed("read-only") {
		config.ReadOnly = globals.readOnly
	}
	return config, err
}

// commandOptions logs to standard error, and asks questions on the terminal if there is one.
func commandOptions(config engine.Config, role engine.Role) engine.Options {
	return engine.Options{Role: role, Reload: loadConfig, Logger: slog.New(config.Log.Handler(os.Stderr)), Confirm: func(question string) bool {
		answer := strings.ToLower(ask(question + " [y/N] "))
		return answer == "y" || answer == "yes"
	}}
}

// withEngine opens the engine for the length of one command.
func withEngine(cmd *cobra.Command, role engine.Role, do func(*engine.Engine) error) error {
	config, err := loadConfig()
	if err != nil {
		return err
	}
	e, err := engine.Open(cmd.Context(), config, commandOptions(config, role))
	if err != nil {
		return err
	}
	defer e.Close()
	return do(e)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// ask returns one typed line, or "" when there is no terminal.
func ask(prompt string) string {
	if !isTerminal(os.Stdin) {
		return ""
	}
	fmt.Fprint(os.Stderr, prompt)
	line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	return strings.TrimSpace(line)
}
