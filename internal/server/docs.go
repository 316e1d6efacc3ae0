package server

import "context"

func (s *Server) wireDocs(context.Context) error { return nil }
