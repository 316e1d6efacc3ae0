package openapi_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/unavez/unavez/internal/api"
	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/server"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

// TestRealAnswersFit calls every route of a running server, and provokes its errors.
func TestRealAnswersFit(t *testing.T) {
	t.Parallel()
	for _, d := range wire.Dialects {
		t.Run(d.Name, func(t *testing.T) {
			t.Parallel()
			env := servertest.Start(t, database.Options{Dir: t.TempDir()}, func(c *server.Config) { c.Notify.WebhookAllow = []string{"127.0.0.0/8"} })
			receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
			defer receiver.Close()
			v := newValidator(t, describe(t))
			routes, unseen := http.NewServeMux(), map[string]bool{}
			for _, pattern := range api.Patterns(d) {
				unseen[pattern] = true
				routes.Handle(pattern, http.NotFoundHandler())
			}
			call := func(class int, method, path, body string, headers ...string) *servertest.Response {
				t.Helper()
				got, request := env.Do(method, path, body, headers...), newRequest(method, path, "")
				ok, faults := v.ValidateHttpResponse(request, newResponse(got.Status, got.Header, got.Body)) //nolint:bodyclose // in memory
				if !ok || got.Status != class && got.Status/100 != class {
					t.Errorf("%s %s: %d, want %d; %v\n%.500s", method, path, got.Status, class, faults, got.Body)
				}
				_, pattern := routes.Handler(request)
				delete(unseen, pattern)
				return got
			}

			var webhook wire.WebhookConSecreto
			call(201, "POST", d.Prefix+"/webhooks", `{"url":"`+receiver.URL+`"}`).Decode(&webhook)
			var id string
			for _, tipo := range comprobante.Tipos {
				call(200, "POST", d.IssuePrefix+"/"+tipo.Route()+"/validar", servertest.Example(t, tipo))
				id = call(2, "POST", d.IssuePrefix+"/"+tipo.Route(), servertest.Example(t, tipo), "Idempotency-Key", "sale-"+string(tipo)).Comprobante().ID
				env.Await(id, store.Autorizado)
			}
			one, facturas := d.Prefix+"/comprobantes/"+id, d.IssuePrefix+"/facturas"
			for _, path := range []string{one, one + "/xml", one + "/pdf", one + "/eventos", d.Prefix + "/comprobantes?limite=2", d.Prefix + "/cuenta", d.Prefix + "/webhooks", "/healthz", "/readyz"} {
				call(200, "GET", path, "")
			}
			call(200, "POST", one+"/consultar", "")

			env.SRI.Script(simulator.Reception, simulator.Return("35"))
			rejected := d.Prefix + "/comprobantes/" + env.Issue(comprobante.Factura, servertest.Factura).ID
			call(200, "GET", rejected, "")
			call(202, "POST", rejected+"/reenviar", "")

			var entregas wire.Entregas
			servertest.Eventually(t, "a delivery is made", func() bool {
				call(200, "GET", d.Prefix+"/entregas?estado=ENTREGADA", "").Decode(&entregas)
				return len(entregas.Datos) > 0
			})
			call(202, "POST", d.Prefix+"/entregas/"+entregas.Datos[0].ID+"/reenviar", "")
			call(200, "POST", d.Prefix+"/webhooks/"+webhook.ID+"/rotar", "")
			call(204, "DELETE", d.Prefix+"/webhooks/"+webhook.ID, "")

			call(400, "POST", facturas, "{")
			call(400, "POST", facturas, "{}", "Idempotency-Key", strings.Repeat("x", 256))
			call(404, "GET", d.Prefix+"/comprobantes/none", "")
			call(409, "POST", facturas, "{}", "Idempotency-Key", "sale-factura")
			call(409, "POST", one+"/reenviar", "")
			call(409, "POST", one+"/correo", "")
			call(413, "POST", facturas, strings.Repeat(" ", 1<<20+1))
			call(422, "POST", facturas, "{}")
			call(422, "GET", d.Prefix+"/comprobantes?limite=0", "")
			_, err := env.Server.Tenants.AddCredits(t.Context(), env.Account.ID, 1)
			servertest.Must(t, err)
			call(2, "POST", facturas, servertest.Factura)
			call(402, "POST", facturas, servertest.Factura)
			env.Secret = "wrong"
			call(401, "GET", d.Prefix+"/cuenta", "")
			if len(unseen) > 0 {
				t.Errorf("never called: %v", unseen)
			}
		})
	}
}
