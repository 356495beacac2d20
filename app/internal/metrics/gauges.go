package metrics

import (
	"context"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
)

const scrapeTimeout = 5 * time.Second

// WatchStore has each scrape read the queue and the holds. Replicas share those, and so report the same.
func (m *Metrics) WatchStore(db *store.Store) {
	up := prometheus.NewDesc("holdgate_database_up", "1 if the database answered this scrape, else 0.", nil, nil)
	jobs := prometheus.NewDesc("holdgate_queue_jobs", "Jobs that are due and have not started.", nil, nil)
	age := prometheus.NewDesc("holdgate_queue_age_seconds", "How long the oldest of those has been due.", nil, nil)
	holds := prometheus.NewDesc("holdgate_holds", "Crossings that a check blocks now.", nil, nil)
	m.registry.MustRegister(atScrape(func(report gauge) {
		ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
		defer cancel()
		backlog, backlogErr := db.Backlog(ctx)
		held, heldErr := db.CountHolds(ctx)
		if backlogErr != nil || heldErr != nil {
			report(up, 0)
			return
		}
		report(up, 1)
		report(jobs, float64(backlog.Jobs))
		report(age, backlog.Oldest.Seconds())
		report(holds, float64(held))
	}))
}

// WatchGitHub counts the App's requests, and has each scrape read its rate limits.
func (m *Metrics) WatchGitHub(app *github.App) {
	app.OnReply(func(status int) { m.replies.WithLabelValues(strconv.Itoa(status)).Inc() })
	left := prometheus.NewDesc("holdgate_rate_limit_remaining", "Calls left this hour, as GitHub last told this replica.", []string{"installation"}, nil)
	m.registry.MustRegister(atScrape(func(report gauge) {
		for installation, calls := range app.Quotas() {
			report(left, float64(calls), strconv.FormatInt(installation, 10))
		}
	}))
}

type gauge func(desc *prometheus.Desc, value float64, labels ...string)

// atScrape is a collector of values that are read when they are asked for.
type atScrape func(report gauge)

func (atScrape) Describe(chan<- *prometheus.Desc) {}

func (read atScrape) Collect(out chan<- prometheus.Metric) {
	read(func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	})
}
