package server

import (
	"context"

	"github.com/unavez/unavez/internal/panel"
)

func (s *Server) wirePanel(context.Context) error {
	(&panel.Panel{
		DB: s.DB, Vault: s.vault, Tenants: s.Tenants, Log: s.config.Log,
		Issuing: s.api.Issuing, Dispatcher: s.api.Dispatcher, Notify: s.api.Notify, CheckRate: s.api.CheckRate,
	}).Mount(s.mux)
	return nil
}
