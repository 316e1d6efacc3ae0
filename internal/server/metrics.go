package server

import (
	"context"
	"fmt"

	"github.com/unavez/unavez/internal/metrics"
)

// MetricsConfig is the settings of metrics.
type MetricsConfig struct {
	Listen string `name:"metrics-listen" placeholder:"127.0.0.1:9464" help:"Serve Prometheus metrics at /metrics on this address, with no authentication. Off by default."`
}

func (s *Server) wireMetrics(context.Context) error {
	if s.config.Metrics.Listen == "" {
		return nil
	}
	m := metrics.New(s.DB, s.config.Log)
	s.api.Observe, s.config.SRI.Observe = m.Request, m.SRICall
	url, err := s.serve(s.config.Metrics.Listen, nil, m.Handler())
	if err != nil {
		return fmt.Errorf("--metrics-listen: %w", err)
	}
	s.config.Log.Info("serving metrics", "url", url+"/metrics")
	return nil
}
