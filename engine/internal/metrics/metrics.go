// Package metrics serves the status as Prometheus metrics and as a health check.
//
// The metrics are derived from the status types, so a figure that a pane gains is exported without
// more ado. A field's metric is citibike_<type>_<JSON name>: Slot.RetainedBytes becomes
// citibike_slot_retained_bytes{name="..."}.
package metrics

import (
	"context"
	"fmt"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/citibike-tui/citibike-tui/engine/status"
)

// maxScrapes bounds the requests that wait for a look at the servers.
const maxScrapes = 16

// Handler serves /metrics and /healthz. Each request takes one look.
func Handler(ctx context.Context, look func(context.Context) status.Status) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		collector(func() status.Status { return look(ctx) }))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { health(w, look(ctx).Warnings) })
	return mux
}

func health(w http.ResponseWriter, warnings []status.Warning) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	if len(warnings) == 0 {
		fmt.Fprintln(w, "ok")
		return
	}
	w.WriteHeader(http.StatusServiceUnavailable)
	for _, warning := range warnings {
		fmt.Fprintf(w, "%s: %q\n", warning.Kind, warning.Message)
	}
}

// collector describes nothing in advance, since the slots and tables come and go.
type collector func() status.Status

func (collector) Describe(chan<- *prometheus.Desc) {}

func (look collector) Collect(out chan<- prometheus.Metric) {
	for _, s := range samples(look()) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(s.name, s.help, nil, s.labels), prometheus.GaugeValue, s.value)
	}
}
