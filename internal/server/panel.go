package server

import "context"

func (s *Server) wirePanel(context.Context) error { return nil }
