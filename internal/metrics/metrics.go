// Package metrics shows a server to Prometheus. No label holds a secret or
// anything of a buyer, and none takes its value from a request.
package metrics

import (
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/unavez/unavez/internal/api"
	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/wire"
)

// concurrentScrapes bounds what scrapers can take of the store's readers.
const concurrentScrapes = 3

// A replay takes under a millisecond, and a request that waits for the SRI up to 25 s.
var (
	requestBuckets = []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 25}
	sriBuckets     = []float64{.05, .1, .25, .5, 1, 2, 4, 8, 15}
)

// Metrics counts what one server does. It is safe for concurrent use.
type Metrics struct {
	registry                                *prometheus.Registry
	requests, replays, conflicts, sriErrors *prometheus.CounterVec
	requestSeconds, sriSeconds              *prometheus.HistogramVec
}

// New returns the metrics of a server, which include its store's.
func New(db *database.DB, log *slog.Logger) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), storeCollector{db, log})
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		return promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	m := &Metrics{
		registry:       registry,
		requests:       counter("unavez_requests_total", "API requests answered.", "route", "status"),
		requestSeconds: histogram("unavez_request_duration_seconds", "Time to answer an API request.", requestBuckets, "route"),
		replays:        counter("unavez_idempotency_replays_total", "Requests answered from an earlier one with the same key.", "dialect"),
		conflicts:      counter("unavez_idempotency_conflicts_total", "Requests refused because their key was used with another body or route.", "dialect"),
		sriSeconds:     histogram("unavez_sri_call_duration_seconds", "Time of a call to the SRI, failed or not.", sriBuckets, "env", "service"),
		sriErrors:      counter("unavez_sri_errors_total", "Calls to the SRI that got no usable answer.", "env", "service", "kind"),
	}
	// A counter must be seen at zero for its first increase to raise an alert.
	for _, dialect := range wire.Dialects {
		m.replays.WithLabelValues(dialect.Name)
		m.conflicts.WithLabelValues(dialect.Name)
	}
	return m
}

// Handler serves /metrics and nothing else.
func (m *Metrics) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: concurrentScrapes}))
	return mux
}

// Request counts an answered API call.
func (m *Metrics) Request(o api.Outcome) {
	m.requests.WithLabelValues(o.Route, strconv.Itoa(o.Status)).Inc()
	m.requestSeconds.WithLabelValues(o.Route).Observe(o.Took.Seconds())
	switch {
	case o.Replayed:
		m.replays.WithLabelValues(o.Dialect.Name).Inc()
	case o.Refusal == wire.KeyConflict:
		m.conflicts.WithLabelValues(o.Dialect.Name).Inc()
	}
}

// SRICall counts a call to the SRI. Failure is the kind of its error, or "".
func (m *Metrics) SRICall(ambiente comprobante.Ambiente, service string, took time.Duration, failure string) {
	m.sriSeconds.WithLabelValues(string(ambiente), service).Observe(took.Seconds())
	if failure != "" {
		m.sriErrors.WithLabelValues(string(ambiente), service, failure).Inc()
	}
}
