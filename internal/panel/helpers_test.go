package panel_test

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/database/dbtest"
	"github.com/unavez/unavez/internal/server"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/wire"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// visitor is a browser without a screen: it keeps the cookie and the last form's token.
type visitor struct {
	t             testing.TB
	client        servertest.Client
	cookie, token string
}

var (
	tokenField = regexp.MustCompile(`name="token" value="([^"]+)"`)
	markup     = regexp.MustCompile(`<[^>]*>`)
	listedLink = regexp.MustCompile(`class="numero" href="/panel/comprobantes/([^"]+)"`)
	nextLink   = regexp.MustCompile(`rel="next" href="([^"]+)"`)
)

func newVisitor(t testing.TB, c *servertest.Client) *visitor {
	v := &visitor{t: t, client: *c}
	v.client.Secret = ""
	return v
}

func signIn(t testing.TB, c *servertest.Client) *visitor {
	t.Helper()
	v := newVisitor(t, c)
	v.get("/panel/entrar")
	v.follow(v.post("/panel/entrar", url.Values{"api_key": {c.Secret}}))
	return v
}

func (v *visitor) do(method, path, body string, headers ...string) *servertest.Response {
	v.t.Helper()
	response := v.client.Do(method, path, body, append(headers, "Cookie", v.cookie, "Content-Type", "application/x-www-form-urlencoded")...)
	if cookie := response.Header.Get("Set-Cookie"); cookie != "" {
		v.cookie, _, _ = strings.Cut(cookie, ";")
	}
	if field := tokenField.FindStringSubmatch(response.Body); field != nil {
		v.token = field[1]
	}
	return response
}

func (v *visitor) get(path string) *servertest.Response {
	v.t.Helper()
	return v.do(http.MethodGet, path, "")
}

func (v *visitor) post(path string, form url.Values, headers ...string) *servertest.Response {
	v.t.Helper()
	return v.do(http.MethodPost, path, "token="+v.token+"&"+form.Encode(), headers...)
}

func (v *visitor) follow(r *servertest.Response) *servertest.Response {
	v.t.Helper()
	return v.get(r.Want(http.StatusSeeOther).Header.Get("Location")).Want(http.StatusOK)
}

func (v *visitor) signedIn() bool { return v.get("/panel").Status == http.StatusOK }

// textOf is what a page reads as, with single plain spaces.
func textOf(r *servertest.Response) string {
	return strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(r.Body, " "))), " ")
}

func says(t testing.TB, r *servertest.Response, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(textOf(r), phrase) {
			t.Errorf("the page does not say %q: %s", phrase, textOf(r))
		}
	}
}

func omits(t testing.TB, r *servertest.Response, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(r.Body, phrase) {
			t.Errorf("the page has %q: %s", phrase, textOf(r))
		}
	}
}

func listed(r *servertest.Response) (ids []string) {
	for _, link := range listedLink.FindAllStringSubmatch(r.Body, -1) {
		ids = append(ids, link[1])
	}
	return ids
}

func pageOf(c wire.Comprobante) string { return "/panel/comprobantes/" + c.ID }

func sale(name, ruc string) string {
	return strings.NewReplacer(`"ACME S.A."`, fmt.Sprintf("%q", name), "0991234567001", ruc).Replace(servertest.Factura)
}

func rejected(e *servertest.Env, body string) wire.Comprobante {
	e.SRI.Script(simulator.Reception, simulator.Reject("39"))
	return e.Issue(comprobante.Factura, body)
}

// withNotifications lets webhooks reach loopback, and names a mail server there that takes nothing.
func withNotifications(t testing.TB) func(*server.Config) {
	notSMTP := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(notSMTP.Close)
	return func(c *server.Config) {
		c.Notify = server.NotifyConfig{
			WebhookAllow: []string{"127.0.0.1/32"}, SMTP: "smtps://" + notSMTP.Listener.Addr().String(), MailFrom: "facturas@example.com",
		}
	}
}

// receiver registers a webhook that answers with the status it is given.
func receiver(t testing.TB, c *servertest.Client, status int32) (id string, answer *atomic.Int32) {
	t.Helper()
	answer = &atomic.Int32{}
	answer.Store(status)
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(answer.Load())) }))
	t.Cleanup(shop.Close)
	var created struct {
		ID string `json:"id"`
	}
	c.Post("/api/v1/webhooks", `{"url":"`+shop.URL+`/avisos"}`).Want(http.StatusCreated).Decode(&created)
	return created.ID, answer
}

// giveUpDeliveries waits for each delivery's first attempt, and leaves it as days of failures would.
func giveUpDeliveries(t testing.TB, e *servertest.Env) {
	t.Helper()
	servertest.Eventually(t, "every delivery was tried", func() bool { return e.Count(`SELECT count(*) FROM deliveries WHERE attempts = ''`) == 0 })
	servertest.Must(t, e.Server.DB.Write(t.Context(), func(tx *database.Tx) error {
		tx.Exec(`DELETE FROM outbox WHERE lane NOT LIKE 'pr%'`)
		tx.Exec(`UPDATE deliveries SET estado = 'FALLIDA', next_at = 0 WHERE estado = 'PENDIENTE'`)
		return nil
	}))
}
