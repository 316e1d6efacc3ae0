package server

import "context"

// NotifyConfig is the settings of notify.
type NotifyConfig struct{}

func (s *Server) wireNotify(context.Context) error { return nil }
