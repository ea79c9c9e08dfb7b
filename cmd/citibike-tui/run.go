package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/citibike-tui/citibike-tui/engine"
)

type runFlags struct {
	limit   time.Duration
	metrics string
}

func init() {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run the pipeline without the console",
		Long: `Run the pipeline without the console, until SIGTERM or Ctrl-C.
A recorded feed is played as fast as it can be, and the command ends once every row has reached ClickHouse.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.run(cmd.Context()) },
	}
	cmd.Flags().DurationVar(&flags.limit, "for", 0, "stop after `DURATION`, such as 90s or 2h")
	cmd.Flags().StringVar(&flags.metrics, "metrics", "", "serve /metrics and /healthz on `ADDR`, such as 127.0.0.1:9464")
	root.AddCommand(cmd)
}

func (f runFlags) run(ctx context.Context) error {
	if f.limit < 0 {
		return usagef("--for is %s. Give a duration above zero", f.limit)
	}
	config, err := loadConfig()
	if err != nil {
		return err
	}
	var listener net.Listener
	if f.metrics != "" {
		if listener, err = listenForMetrics(f.metrics); err != nil {
			return err
		}
		defer listener.Close()
	}
	options := commandOptions(config, engine.Serve)
	options.Replay = true
	e, err := engine.Open(ctx, config, options)
	if err != nil {
		return unlessEnded(ctx, err)
	}
	defer e.Close()
	if listener != nil {
		server := &http.Server{Handler: e.MetricsHandler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 5 * time.Minute}
		defer server.Close()
		options.Logger.Info("serving /metrics and /healthz", "address", listener.Addr().String())
		go server.Serve(listener) //nolint:errcheck // it ends with Close
	}
	if f.limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.limit)
		defer cancel()
	}
	err = unlessEnded(ctx, e.Wait(ctx))
	e.Drain()
	return err
}

func listenForMetrics(address string) (net.Listener, error) {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return nil, usagef("--metrics: %w. Write it as HOST:PORT, such as 127.0.0.1:9464", err)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--metrics: %w. Choose another port, or stop the program that has this one", err)
	}
	return listener, nil
}

// unlessEnded drops the error that a signal or --for caused: those are the usual ways to stop.
func unlessEnded(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}
