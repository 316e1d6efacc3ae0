package panel_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/server"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/store"
)

func TestSignIn(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		v := newVisitor(t, e.Client)
		const wanted = "/panel/comprobantes?q=Mengano"
		says(t, v.follow(v.get(wanted)), "Entrar al panel")

		wrong := v.post("/panel/entrar", url.Values{"api_key": {"uv_test_equivocada"}}).Want(http.StatusForbidden)
		says(t, wrong, "Esta API key no existe")
		omits(t, wrong, "equivocada")

		before := v.token
		entered := v.post("/panel/entrar", url.Values{"api_key": {` "` + e.Secret + "\"\r\n"}})
		if got := entered.Header.Get("Location"); got != wanted {
			t.Errorf("went to %s, want %s", got, wanted)
		}
		cookie, err := http.ParseSetCookie(entered.Header.Get("Set-Cookie"))
		servertest.Must(t, err)
		if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.Path != "/panel" || cookie.Secure {
			t.Errorf("cookie: %v", cookie)
		}
		page := v.follow(entered)
		omits(t, page, e.Secret, before)
		if policy := page.Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none';") || strings.Contains(policy, "unsafe") {
			t.Errorf("policy: %s", policy)
		}

		says(t, v.follow(v.post("/panel/salir", nil)), "Cerró la sesión.")
		omits(t, v.get("/panel/entrar"), "Cerró la sesión.")
		if v.signedIn() {
			t.Error("still signed in")
		}
		if log := e.Log.String(); strings.Contains(log, e.Secret) || strings.Contains(log, "Mengano") || !strings.Contains(log, "POST /panel/entrar") {
			t.Errorf("log: %s", log)
		}
	})
}

func TestCookieIsSecureBehindATLSProxy(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		for name, value := range map[string]string{
			"X-Forwarded-Proto": "https", "Forwarded": "for=192.0.2.1;proto=https", "Origin": "https://facturas.example.com",
		} {
			if cookie := newVisitor(t, e.Client).do(http.MethodGet, "/panel/entrar", "", name, value).Header.Get("Set-Cookie"); !strings.Contains(cookie, "; Secure") {
				t.Errorf("with %s: %s", name, cookie)
			}
		}
	})
}

func TestSessionOutlivesTheServerButNotItsKey(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		rotated, revoked := e.NewClient(servertest.RUC, comprobante.Pruebas), e.NewClient(servertest.RUC, comprobante.Pruebas)
		kept, ofRotated, ofRevoked, altered := signIn(t, e.Client), signIn(t, rotated), signIn(t, revoked), signIn(t, e.Client)
		altered.cookie += "AAAA"
		e.Restart()
		check := func(when string, want map[*visitor]bool) {
			t.Helper()
			for v, signedIn := range want {
				if v.client.URL = e.URL; v.signedIn() != signedIn {
					t.Errorf("%s: signed in with %s is not %v", when, v.client.KeyID, signedIn)
				}
			}
		}
		check("after a restart", map[*visitor]bool{kept: true, ofRotated: true, ofRevoked: true, altered: false})

		_, err := e.Server.Tenants.RotateKey(t.Context(), rotated.KeyID, 0)
		servertest.Must(t, err)
		servertest.Must(t, e.Server.Tenants.RevokeKey(t.Context(), revoked.KeyID))
		e.Clock.Advance(11 * time.Hour)
		check("after the keys changed", map[*visitor]bool{kept: true, ofRotated: false, ofRevoked: false})

		e.Clock.Advance(time.Hour)
		check("after 12 hours", map[*visitor]bool{kept: false})
	})
}

func TestEveryFormNeedsItsTokenAndOrigin(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		c := rejected(e, servertest.Factura)
		v, other := signIn(t, e.Client), signIn(t, e.Client)
		key := "api_key=" + e.Secret
		for _, path := range []string{
			"/panel/entrar", "/panel/salir", pageOf(c) + "/reenviar", pageOf(c) + "/consultar", pageOf(c) + "/correo", "/panel/entregas/ent_1/reenviar",
		} {
			v.do(http.MethodPost, path, key).Want(http.StatusForbidden)
			v.do(http.MethodPost, path, key+"&token="+other.token).Want(http.StatusForbidden)
			v.do(http.MethodPost, path+"?token="+v.token, key).Want(http.StatusForbidden)
			v.post(path, nil, "Sec-Fetch-Site", "cross-site").Want(http.StatusForbidden)
			v.post(path, nil, "Origin", "http://otro.example.com").Want(http.StatusForbidden)
			newVisitor(t, e.Client).do(http.MethodPost, path, key+"&token=").Want(http.StatusForbidden)
			says(t, v.post(path, url.Values{"relleno": {strings.Repeat("x", 9000)}}).Want(http.StatusBadRequest), "supera los 8 KB")
		}
		v.get(pageOf(c) + "/reenviar").Want(http.StatusNotFound)
		e.Await(c.ID, store.NoAutorizado)
		if versions := e.Count(`SELECT count(*) FROM versions`); versions != 1 || !v.signedIn() {
			t.Errorf("a refused form took effect: %d versions", versions)
		}
	})
}

func TestThePanelSharesItsKeysRateLimit(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		v := signIn(t, e.Client)
		servertest.Eventually(t, "a page is refused", func() bool { return v.get("/panel").Status == http.StatusTooManyRequests })
	}, func(config *server.Config) { config.RateLimit = 1 })
}

func TestAKeySeesOnlyItsOwnAccount(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		webhook, _ := receiver(t, e.Client, http.StatusInternalServerError)
		body := servertest.With(sale("Cliente Reservado", "0991234567001"), `"referencia":"REF-RESERVADA"`)
		var authorized string
		for range 2 {
			e.Clock.Advance(25 * time.Hour)
			authorized = e.Post("/v1/comprobantes/facturas", body, "Idempotency-Key", "clave-reservada").Want(http.StatusCreated).Comprobante().ID
		}
		c := rejected(e, body)
		giveUpDeliveries(t, e)
		e.SRI.SetDown(true)
		e.Post("/api/v1/facturas", body).Want(http.StatusAccepted)
		e.Clock.Advance(time.Hour)
		_, err := e.Server.Tenants.Hold(t.Context())
		servertest.Must(t, err)
		deliveries, err := store.Deliveries(e.Server.DB.Read(t.Context()), store.DeliveryFilter{AccountID: e.Account.ID, Limit: 1})
		servertest.Must(t, err)
		says(t, signIn(t, e.Client).get("/panel/atencion"), "serie detenida", "rechazado", "espera al SRI", "posible duplicado", "entregas fallidas")

		e.AddCompany(servertest.OtherRUC)
		anonymous := newVisitor(t, e.Client)
		anonymous.get("/panel/entrar")
		for v, status := range map[*visitor]int{
			signIn(t, e.NewClient(servertest.OtherRUC, comprobante.Pruebas)): http.StatusNotFound,
			signIn(t, e.NewClient(servertest.RUC, comprobante.Produccion)):   http.StatusNotFound,
			anonymous: http.StatusSeeOther,
		} {
			for _, path := range []string{
				pageOf(c), pageOf(c) + "/xml", pageOf(c) + "/pdf", "/panel/comprobantes/" + c.ClaveAcceso, "/panel/comprobantes?cursor=" + c.ID,
				"/panel/entregas?destino=" + webhook, "/panel/entregas?cursor=" + deliveries[0].PublicID,
			} {
				omits(t, v.get(path).Want(status), "Reservado")
			}
			for _, path := range []string{
				pageOf(c) + "/reenviar", pageOf(c) + "/consultar", "/panel/comprobantes/" + authorized + "/correo",
				"/panel/entregas/" + deliveries[0].PublicID + "/reenviar",
			} {
				v.post(path, url.Values{"email": {"yo@example.com"}}).Want(status)
			}
			if v == anonymous {
				continue
			}
			says(t, v.get("/panel"), "SRI Sin datos", "En cola 0", "0 comprobantes", "Todo en orden", "Aún no hay comprobantes")
			says(t, v.get("/panel/atencion"), "Todo en orden")
			omits(t, v.get("/panel/entregas").Want(http.StatusOK), "/avisos")
			for _, text := range []string{c.ID, c.ClaveAcceso, c.Numero, "1", "cliente", "reservado", "0991234567001", "REF-RESERVADA", "clave-reservada"} {
				says(t, v.get("/panel/comprobantes?q="+text), "Ningún comprobante coincide")
			}
		}
		e.Await(c.ID, store.NoAutorizado)
		if queued := e.Count(`SELECT count(*) FROM deliveries WHERE estado <> 'FALLIDA'`); queued != 0 {
			t.Errorf("%d deliveries were queued", queued)
		}
	}, withNotifications(t))
}
