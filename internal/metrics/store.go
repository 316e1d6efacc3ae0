package metrics

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
)

// readTimeout is below Prometheus's default timeout for a scrape.
const readTimeout = 8 * time.Second

var (
	byAccount = []string{"ruc", "env"}

	storeUp    = prometheus.NewDesc("unavez_store_up", "Whether the store could be read for this scrape.", nil, nil)
	expiry     = prometheus.NewDesc("unavez_certificate_expiry_timestamp_seconds", "When the company's signing certificate expires.", []string{"ruc"}, nil)
	backlog    = prometheus.NewDesc("unavez_backlog", "Comprobantes that are not final.", byAccount, nil)
	backlogAge = prometheus.NewDesc("unavez_backlog_age_seconds", "How long the oldest of them has waited.", byAccount, nil)
	held       = prometheus.NewDesc("unavez_series_held", "Series on hold, which issue nothing.", byAccount, nil)
	credits    = prometheus.NewDesc("unavez_credits", "Credits left; absent while unmetered.", byAccount, nil)
)

// storeCollector reads the store at each scrape, so its gauges cost a request
// nothing and are the same on every server.
type storeCollector struct {
	db  *database.DB
	log *slog.Logger
}

func (storeCollector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{storeUp, expiry, backlog, backlogAge, held, credits} {
		out <- desc
	}
}

func (c storeCollector) Collect(out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	standings, err := store.Standings(c.db.Read(ctx))
	if err != nil {
		// The scrape still succeeds: the other metrics matter most at such a time.
		c.log.Warn("cannot read the store for metrics", "error", err)
		gauge(storeUp, 0)
		return
	}
	gauge(storeUp, 1)
	now := c.db.Now()
	for i := range standings {
		s := &standings[i]
		ruc, env := s.Company.Emisor.RUC, string(s.Ambiente)
		if s.Ambiente == comprobante.Produccion { // once for each company
			gauge(expiry, float64(s.Company.NotAfter.Time().Unix()), ruc)
		}
		if s.Credits != nil {
			gauge(credits, float64(*s.Credits), ruc, env)
		}
		if s.HasKey || s.Series > 0 {
			gauge(backlog, float64(s.Backlog), ruc, env)
			gauge(backlogAge, s.Waited(now).Seconds(), ruc, env)
			gauge(held, float64(s.Held), ruc, env)
		}
	}
}
