package server

import (
	"context"
	"net/http"
	"sync"

	"github.com/unavez/unavez/internal/openapi"
)

// The description is built at the first request for it, so that it costs the start nothing.
var (
	description = sync.OnceValue(openapi.New)
	openapiJSON = sync.OnceValues(func() ([]byte, error) { return description().JSON() })
	docsPage    = sync.OnceValues(func() ([]byte, error) { return description().HTML() })
)

func (s *Server) wireDocs(context.Context) error {
	s.mux.Handle("GET /openapi.json", s.document("application/json", openapiJSON))
	s.mux.Handle("GET /docs", s.document("text/html; charset=utf-8", docsPage))
	return nil
}

func (s *Server) document(contentType string, build func() ([]byte, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		content, err := build()
		if err != nil {
			s.config.Log.Error("cannot describe the API", "route", r.Pattern, "error", err)
			http.Error(w, "No se pudo generar la documentación.", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
		_, _ = w.Write(content) // a client that has left needs no answer
	}
}
