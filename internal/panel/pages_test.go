package panel_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/store"
)

func TestOverviewThroughAnOutage(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		e.Issue(comprobante.Factura, servertest.Factura) // falls out of the 30 days
		e.Clock.Advance(30 * 24 * time.Hour)
		annulled := e.Issue(comprobante.Factura, servertest.Factura)
		annul(t, e, annulled.ID, annulled.ClaveAcceso)
		e.Issue(comprobante.Factura, servertest.With(servertest.Factura, `"fecha_emision":"2027-02-01"`))
		refused := rejected(e, servertest.Factura)
		e.Issue(comprobante.Factura, servertest.With(servertest.Factura, `"reemplaza_a":"`+refused.ID+`"`))
		v := signIn(t, e.Client)
		says(t, v.get("/panel"), "SRI Responde", "En cola 0", "Créditos Sin límite", "Todo en orden",
			"4 comprobantes Autorizados 2 En cola 0 Rechazados 1 Anulados 1", "1 feb 1 0 0 0 2 feb 0 0 0 0 3 feb 1 0 1 1")

		e.SRI.SetDown(true)
		waiting := e.Post("/api/v1/facturas", servertest.Factura).Want(http.StatusAccepted).Comprobante()
		e.Await(waiting.ID, store.EnProceso)
		says(t, v.get("/panel/atencion"), "Todo en orden")
		e.Clock.Advance(3 * time.Hour)
		says(t, v.get("/panel"), "SRI Sin respuesta Ningún resultado en 3 h", "En cola 1 El más antiguo lleva 3 h", "3 feb 1 1 1 1")
		says(t, v.get("/panel/atencion"), "1 comprobante espera al SRI hace más de 15 min", waiting.Numero)
		says(t, v.follow(v.post(pageOf(waiting)+"/consultar", nil)), "El comprobante no cambió", "No lo emita de nuevo")

		e.SRI.SetDown(false)
		e.Await(waiting.ID, store.Autorizado)
		says(t, v.get("/panel"), "SRI Responde", "En cola 0", "Todo en orden")
		e.Clock.Advance(2 * time.Hour)
		says(t, v.get("/panel"), "SRI Sin novedades Último resultado hace 2 h")
	})
}

func TestAResentComprobanteWaitsFromItsResending(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		c := rejected(e, servertest.Factura)
		e.Clock.Advance(40 * 24 * time.Hour) // and still counts, though the chart has left its date behind
		e.SRI.SetDown(true)
		e.Post("/api/v1/comprobantes/"+c.ID+"/reenviar", "").Want(http.StatusAccepted)
		e.Clock.Advance(5 * time.Minute)
		says(t, signIn(t, e.Client).get("/panel"), "En cola 1 El más antiguo lleva 5 min", "Todo en orden")
	})
}

func TestAttentionComesAndGoes(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		attention := func() *servertest.Response { return signIn(t, e.Client).get("/panel/atencion") }
		addCredits := func(n int64) {
			_, err := e.Server.Tenants.AddCredits(t.Context(), e.Account.ID, n)
			servertest.Must(t, err)
		}
		addCredits(2)
		setCertificate(t, e, 10*24*time.Hour+time.Hour)
		says(t, attention(), "Quedan pocos créditos: 2", "vence en 10 días", "unavez company set --ruc 1799999999001 --cert")

		for range 2 {
			e.Post("/v1/comprobantes/facturas", servertest.Factura, "Idempotency-Key", "order-90210").Want(http.StatusCreated)
			e.Clock.Advance(6 * 24 * time.Hour)
		}
		_, err := e.Server.Tenants.Hold(t.Context())
		servertest.Must(t, err)
		says(t, attention(), "No quedan créditos", "unavez credits add --ruc 1799999999001 --env pruebas", "no está vigente Venció el 14/01/2027",
			"1 posible duplicado", "001-001-000000001 y 001-001-000000002",
			"1 serie detenida", "unavez series set --ruc 1799999999001 --env pruebas --type facturas --series 001-001 --next N")

		addCredits(1000)
		setCertificate(t, e, 365*24*time.Hour)
		servertest.Must(t, e.Server.Tenants.SetSeries(t.Context(), store.SeriesKey{AccountID: e.Account.ID, Tipo: comprobante.Factura, Code: "001-001"}, 3))
		e.Clock.Advance(55 * 24 * time.Hour)
		says(t, attention(), "Todo en orden")
	})
}

func TestMendARejection(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		c := rejected(e, servertest.Factura)
		v := signIn(t, e.Client)
		says(t, v.get("/panel/atencion"), "1 comprobante rechazado sin resolver", c.Numero, "Código 39")
		says(t, v.get(pageOf(c)), "Error 39", "Qué hacer. El SRI no aceptó la firma.", "Reenviar al SRI", "Total $86.25", "El SRI no lo autorizó.")

		v.follow(v.post(pageOf(c)+"/reenviar", nil))
		e.Await(c.ID, store.Autorizado)
		again := v.follow(v.post(pageOf(c)+"/reenviar", nil))
		says(t, again, "está AUTORIZADO", "Reenvío solicitado: versión 2.", "El SRI lo autorizó.", "Este servidor no envía correo")
		omits(t, again, "Reenviar al SRI")
		if versions, all := e.Count(`SELECT count(*) FROM versions`), e.Count(`SELECT count(*) FROM comprobantes`); versions != 2 || all != 1 {
			t.Errorf("%d versions of %d comprobantes, want 2 of 1", versions, all)
		}
		if v.get(pageOf(c)+"/xml").Want(http.StatusOK).Body != e.Get("/api/v1/comprobantes/"+c.ID+"/xml").Body {
			t.Error("the XML is not the API's")
		}
		if pdf := v.get(pageOf(c) + "/pdf"); !strings.HasPrefix(pdf.Body, "%PDF-") || pdf.Header.Get("Content-Type") != "application/pdf" {
			t.Errorf("not a PDF: %v", pdf.Header)
		}

		e.SRI.Annul(c.ClaveAcceso)
		says(t, v.follow(v.post(pageOf(c)+"/consultar", nil)), "En el SRI consta como ANULADO.", c.Numero+" Anulado")
	})
}

func TestEveryTypeHasItsPageAndLinks(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		v := signIn(t, e.Client)
		for _, tipo := range comprobante.Tipos {
			c := e.Issue(tipo, servertest.Example(t, tipo))
			says(t, v.get(pageOf(c)).Want(http.StatusOK), tipo.Title()+" "+c.Numero+" Autorizado", c.RazonSocial)
		}
		refused := rejected(e, servertest.Factura)
		replacement := e.Issue(comprobante.Factura, servertest.With(strings.Replace(servertest.Factura, "75.0", "1000000.05", 1), `"reemplaza_a":"`+refused.ID+`"`))
		note := e.Issue(comprobante.NotaCredito, `{"motivo":"Devolución","factura_id":"`+replacement.ID+`"}`)
		says(t, v.get(pageOf(refused)), "Reemplazado por "+replacement.Numero)
		omits(t, v.get(pageOf(refused)), "Reenviar al SRI")
		says(t, v.get(pageOf(replacement)), "Reemplaza a "+refused.Numero, "Nota de crédito "+note.Numero, "Total $1 150 000.06")
		says(t, v.get(pageOf(note)), "Modifica a "+replacement.Numero)
	})
}

func TestDeliveries(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		webhook, answer := receiver(t, e.Client, http.StatusInternalServerError)
		c := e.Issue(comprobante.Factura, servertest.Factura)
		giveUpDeliveries(t, e)
		v := signIn(t, e.Client)
		says(t, v.get("/panel/atencion"), "1 entrega fallida", "/avisos", "500")

		deliveries, err := store.Deliveries(e.Server.DB.Read(t.Context()), store.DeliveryFilter{AccountID: e.Account.ID, Limit: 1})
		servertest.Must(t, err)
		answer.Store(http.StatusOK)
		for from, want := range map[string]string{
			e.URL + "/panel/entregas?estado=FALLIDA":  "/panel/entregas?estado=FALLIDA",
			"http://otro.example.com/panel/atencion":  "/panel/atencion",
			"http://otro.example.com//otro/../panel/": "/panel/entregas",
			e.URL + "//panel/x":                       "/panel/x",
			"":                                        "/panel/entregas",
		} {
			if got := v.post("/panel/entregas/"+deliveries[0].PublicID+"/reenviar", nil, "Referer", from).Header.Get("Location"); got != want {
				t.Errorf("from %s it goes to %s, want %s", from, got, want)
			}
		}
		servertest.Eventually(t, "it is delivered", func() bool { return e.Count(`SELECT count(*) FROM deliveries WHERE estado = 'ENTREGADA'`) == 1 })

		says(t, v.follow(v.post(pageOf(c)+"/correo", url.Values{"email": {"sin arroba"}})), "No se hizo nada.")
		says(t, v.follow(v.post(pageOf(c)+"/correo", url.Values{"email": {" ana@example.com; luis@example.com"}})),
			"El correo está en cola", "ana@example.com Correo", "luis@example.com Correo", "/avisos Webhook")
		for query, want := range map[string]int{"": 3, "destino=correo": 2, "destino=" + webhook: 1, "estado=ENTREGADA": 1, "estado=CANCELADA": 0} {
			if got := strings.Count(v.get("/panel/entregas?"+query).Want(http.StatusOK).Body, `class="destination"`); got != want {
				t.Errorf("%q lists %d deliveries, want %d", query, got, want)
			}
		}
	}, withNotifications(t))
}

func TestABuyersTextStaysText(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		const text = `"><script>alert(1)</script>`
		c := rejected(e, servertest.With(sale(text, "0991234567001"), `"referencia":"<script>alert(2)</script>"`))
		v := signIn(t, e.Client)
		for _, path := range []string{"/panel", "/panel/atencion", pageOf(c), "/panel/comprobantes?q=" + url.QueryEscape(text)} {
			page := v.get(path)
			says(t, page, text, "<script>alert(2)</script>")
			omits(t, page, "<script")
		}
	})
}
