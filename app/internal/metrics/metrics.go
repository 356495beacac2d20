// Package metrics counts what the server does, for Prometheus. No label holds text from a repository or a credential.
package metrics

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/holdgate/holdgate/app/internal/gate"
)

// Metrics are one server's. They are safe for concurrent use.
type Metrics struct {
	registry                      *prometheus.Registry
	deliveries, replies, verdicts *prometheus.CounterVec
	jobErrors                     prometheus.Counter
	timeToVerdict                 prometheus.Histogram
}

// New returns metrics that start at zero.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	countBy := func(label, name, help string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
	}
	return &Metrics{
		registry:   registry,
		deliveries: countBy("code", "holdgate_deliveries_total", "Webhook deliveries, by the status that answered them."),
		replies:    countBy("code", "holdgate_github_requests_total", "Requests to GitHub, by the status of the reply, or 0 for none."),
		verdicts:   countBy("state", "holdgate_verdicts_total", "Check runs created, by verdict."),
		jobErrors:  add.NewCounter(prometheus.CounterOpts{Name: "holdgate_job_errors_total", Help: "Runs of a job that failed, and are to be repeated."}),
		timeToVerdict: add.NewHistogram(prometheus.HistogramOpts{
			Name: "holdgate_time_to_verdict_seconds", Help: "From accepting a delivery to the check run that it led to.",
			Buckets: []float64{.05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300, 900, 3600},
		}),
	}
}

// Handler serves GET /metrics.
func (m *Metrics) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}))
	return mux
}

// CountDeliveries returns the handler of webhooks with its answers counted.
func (m *Metrics) CountDeliveries(handler http.Handler) http.Handler {
	return promhttp.InstrumentHandlerCounter(m.deliveries, handler)
}

// JobFailed counts a run of a job that ended in an error.
func (m *Metrics) JobFailed() { m.jobErrors.Inc() }

// Published counts a check run. received is when its delivery was accepted, or zero if it had none.
func (m *Metrics) Published(state gate.State, received time.Time) {
	m.verdicts.WithLabelValues(string(state)).Inc()
	if !received.IsZero() {
		m.timeToVerdict.Observe(time.Since(received).Seconds())
	}
}
