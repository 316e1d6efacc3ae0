package notify_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database/dbtest"
	"github.com/unavez/unavez/internal/server"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/sri/soap"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func allowLoopback(config *server.Config) { config.Notify.WebhookAllow = []string{"127.0.0.0/8"} }

// inbox keeps what a receiver was sent.
type inbox[T any] struct {
	mu    sync.Mutex
	items []T
}

func (b *inbox[T]) add(item T) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.items = append(b.items, item)
}

func (b *inbox[T]) all() []T {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.items)
}

// await returns the items once there are n, and fails if there are more.
func (b *inbox[T]) await(t testing.TB, n int) []T {
	t.Helper()
	servertest.Eventually(t, "everything arrives", func() bool { return len(b.all()) >= n })
	items := b.all()
	equal(t, "arrivals", len(items), n)
	return items
}

type post struct {
	header http.Header
	body   []byte
}

func (p post) id() string { return p.header.Get("Webhook-Id") }

// signedBy leaves out the timestamp, which follows the test's clock.
func (p post) signedBy(t *testing.T, secret string) bool {
	t.Helper()
	verifier, err := standardwebhooks.NewWebhook(secret)
	servertest.Must(t, err)
	return verifier.VerifyIgnoringTimestamp(p.body, p.header) == nil
}

func notification[T any](t *testing.T, p post) (n wire.Notificacion[T]) {
	t.Helper()
	servertest.Must(t, json.Unmarshal(p.body, &n, json.RejectUnknownMembers(true)))
	return n
}

type receiver struct {
	inbox[post]
	url string
}

func newReceiver(t testing.TB, answer http.HandlerFunc) *receiver {
	r := &receiver{}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.add(post{request.Header, body})
		if answer != nil {
			answer(w, request)
		}
	}))
	t.Cleanup(listener.Close)
	r.url = listener.URL
	return r
}

func answering(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

func subscribe(c *servertest.Client, url string, eventos ...string) (created wire.WebhookConSecreto) {
	c.Post("/v1/webhooks", string(wire.Encode(wire.WebhookRequest{URL: url, Eventos: eventos}))).Want(http.StatusCreated).Decode(&created)
	return created
}

func deliveries(c *servertest.Client, query string) []wire.Entrega {
	var page wire.Entregas
	c.Get("/v1/entregas?" + query).Want(http.StatusOK).Decode(&page)
	return page.Datos
}

// awaitDelivery returns the newest delivery that matches, once it is in a state after so many attempts.
// There may be more, as the clock runs on and a slow test can meet the first retry.
func awaitDelivery(t *testing.T, c *servertest.Client, query string, estado store.DeliveryState, attempts int) (d wire.Entrega) {
	t.Helper()
	servertest.Eventually(t, "a delivery is "+string(estado), func() bool {
		if found := deliveries(c, query); len(found) > 0 {
			d = found[0]
		}
		return d.Estado == estado && len(d.Intentos) >= attempts
	})
	return d
}

// agreeableSRI stands in for produccion, which the simulator refuses. It authorises
// every comprobante, and says of any that is consulted that it was annulled.
func agreeableSRI(t testing.TB) string {
	replies := map[soap.Service]string{
		soap.Reception:     "<estado>RECIBIDA</estado>",
		soap.Authorization: "<autorizaciones><autorizacion><estado>AUTORIZADO</estado></autorizacion></autorizaciones>",
		soap.Status:        "<estadoAutorizacion>ANULADO</estadoAutorizacion>",
	}
	mux := http.NewServeMux()
	for service, reply := range replies {
		mux.HandleFunc("/"+service.Path, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprintf(w, "%s<response><%s>%s</%[2]s></response>%[4]s", soap.Open, service.Wrapper, reply, soap.Close)
		})
	}
	sri := httptest.NewServer(mux)
	t.Cleanup(sri.Close)
	return sri.URL
}

func production(t testing.TB, e *servertest.Env) *servertest.Client {
	c := e.NewClient(servertest.RUC, comprobante.Produccion)
	key := store.SeriesKey{AccountID: c.Account.ID, Tipo: comprobante.Factura, Code: "001-001"}
	servertest.Must(t, e.Server.Tenants.SetSeries(t.Context(), key, 1))
	return c
}

func annul(t *testing.T, e *servertest.Env, c *servertest.Client, issued wire.Comprobante) {
	t.Helper()
	e.SRI.Annul(issued.ClaveAcceso)
	equal(t, "estado", c.Post("/v1/comprobantes/"+issued.ID+"/consultar", "").Want(http.StatusOK).Comprobante().Estado, store.Anulado)
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in %s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in %s", part, text)
		}
	}
}

const day = 24 * time.Hour
