package api

import (
	"net/http"
	"strings"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/wire"
)

type route struct {
	pattern string
	handle  func(*call) error
}

func routes(d *wire.Dialect) []route {
	one := d.Prefix + "/comprobantes/{id}"
	routes := []route{
		{"GET " + d.Prefix + "/cuenta", (*call).account},
		{"GET " + d.Prefix + "/comprobantes", (*call).list},
		{"GET " + one, withComprobante((*call).get)},
		{"GET " + one + "/xml", withComprobante((*call).xml)},
		{"GET " + one + "/pdf", withComprobante((*call).pdf)},
		{"GET " + one + "/eventos", withComprobante((*call).events)},
		{"POST " + one + "/reenviar", withComprobante((*call).resend)},
		{"POST " + one + "/consultar", withComprobante((*call).consult)},
	}
	for _, tipo := range comprobante.Tipos {
		issue := "POST " + d.IssuePrefix + "/" + tipo.Route()
		routes = append(routes,
			route{issue, func(c *call) error { return c.issue(tipo) }},
			route{issue + "/validar", func(c *call) error { return c.validate(tipo) }})
	}
	return append(routes, notifyRoutes(d)...)
}

// Patterns lists a dialect's routes, such as "GET /v1/comprobantes/{id}".
func Patterns(d *wire.Dialect) []string {
	var patterns []string
	for _, route := range routes(d) {
		patterns = append(patterns, route.pattern)
	}
	return patterns
}

// unrouted tells a wrong method from a wrong address.
func unrouted(mux *http.ServeMux, w http.ResponseWriter, r *http.Request) error {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodDelete} {
		probe := *r
		probe.Method = method
		if _, pattern := mux.Handler(&probe); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		return wire.NotFound.Refuse("Esta ruta no existe. Las rutas se describen en /docs.")
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	return wire.MethodNotAllowed.Refuse("Esta ruta solo admite %s.", strings.Join(allowed, " o "))
}

func (a *API) ready(w http.ResponseWriter, r *http.Request) {
	c := a.newCall(w, r)
	if err := a.Stopping.Err(); err != nil {
		c.fail(err)
	} else if err := a.DB.Ping(c.ctx); err != nil {
		a.Log.Warn("not ready: the database does not answer", "error", err)
		c.fail(err)
	} else {
		c.status("ready")
	}
}
