// Package metrics counts what the server does, for Prometheus. No label holds text from a repository or a credential.
package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/holdgate/holdgate/app/internal/gate"
)

// Metrics are one server's. They are safe for concurrent use.
type Metrics struct {
	registry      *prometheus.Registry
	verdicts      *prometheus.CounterVec
	timeToVerdict prometheus.Histogram
}

// New returns metrics that start at zero.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	add := promauto.With(registry)
	return &Metrics{
		registry: registry,
		verdicts: add.NewCounterVec(prometheus.CounterOpts{Name: "holdgate_verdicts_total", Help: "Check runs created, by verdict."}, []string{"state"}),
		timeToVerdict: add.NewHistogram(prometheus.HistogramOpts{
			Name: "holdgate_time_to_verdict_seconds", Help: "From accepting a delivery to the check run that it led to.",
			Buckets: []float64{.05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300, 900, 3600},
		}),
	}
}

// Published counts a check run. received is when its delivery was accepted, or zero if it had none.
func (m *Metrics) Published(state gate.State, received time.Time) {
	m.verdicts.WithLabelValues(string(state)).Inc()
	if !received.IsZero() {
		m.timeToVerdict.Observe(time.Since(received).Seconds())
	}
}
