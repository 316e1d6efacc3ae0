package server

import "context"

// MetricsConfig is the settings of metrics.
type MetricsConfig struct{}

func (s *Server) wireMetrics(context.Context) error { return nil }
