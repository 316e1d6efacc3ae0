package notify_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

func TestAuthorisationIsPostedOnceAndSigned(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		r := newReceiver(t, nil)
		hook := subscribe(e.Client, r.url)
		var issued wire.Comprobante
		for range 3 {
			issued = e.Post("/v1/comprobantes/facturas", servertest.Factura, "Idempotency-Key", "pedido-0001").Want(201).Comprobante()
		}
		d := awaitDelivery(t, e.Client, "", store.DeliveryDone, 1)
		equal(t, "deliveries", e.Count(`SELECT count(*) FROM deliveries`), 1)
		equal(t, "jobs", e.Count(`SELECT count(*) FROM outbox`), 0)

		p := r.await(t, 1)[0]
		n := notification[wire.Comprobante](t, p)
		equal(t, "signed", p.signedBy(t, hook.Secreto), true)
		equal(t, "type", n.Type, store.EventAutorizado)
		equal(t, "data", string(wire.Encode(n.Data)), e.Get("/api/v1/comprobantes/"+issued.ID).Body)
		equal(t, "log", fmt.Sprint(d.ID, d.Canal, *d.WebhookID, *d.ComprobanteID, *d.Intentos[0].Codigo), fmt.Sprint(p.id(), "webhook", hook.ID, issued.ID, 200))
		sent, _ := strconv.ParseInt(p.header.Get("Webhook-Timestamp"), 10, 64)
		equal(t, "timestamp", sent-d.Intentos[0].Fecha.Unix() < 60 && sent >= n.Timestamp.Unix(), true)
	}, allowLoopback)
}

func TestEachFinalStateHasItsEvent(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		all, some := newReceiver(t, nil), newReceiver(t, nil)
		subscribe(e.Client, all.url)
		subscribe(e.Client, some.url, "comprobante.anulado", "Comprobante.Anulado")
		e.SRI.Script(simulator.Reception, simulator.Return("35"), simulator.Reject("39"))
		issued := e.Issue(comprobante.Factura, servertest.Factura)
		all.await(t, 1)
		for i := range 2 {
			e.Clock.Advance(2 * time.Second)
			e.Post("/v1/comprobantes/"+issued.ID+"/reenviar", "").Want(202)
			all.await(t, i+2)
		}
		annul(t, e, e.Client, issued)
		e.Post("/v1/comprobantes/"+issued.ID+"/consultar", "").Want(200)

		var got []string
		for _, p := range append(all.await(t, 4), some.await(t, 1)...) {
			n := notification[wire.Comprobante](t, p)
			equal(t, "type", string(n.Type), "comprobante."+strings.ToLower(string(n.Data.Estado)))
			got = append(got, string(n.Data.Estado))
		}
		equal(t, "states", strings.Join(got, " "), "DEVUELTO NO_AUTORIZADO AUTORIZADO ANULADO ANULADO")
		equal(t, "deliveries", e.Count(`SELECT count(*) FROM deliveries`), 5)
	}, allowLoopback)
}

func TestRetriesLastThreeDaysUnderOneID(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		var status atomic.Int64
		status.Store(500)
		r := newReceiver(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(status.Load())) })
		hook := subscribe(e.Client, r.url)
		issued := e.Issue(comprobante.Factura, servertest.Factura)
		d := awaitDelivery(t, e.Client, "", store.DeliveryPending, 1)
		equal(t, "first wait", e.Count(`SELECT due_at - scheduled_at FROM outbox`), 5000)
		annul(t, e, e.Client, issued) // the retries must still tell of the authorisation
		e.Restart()

		query := "limite=1&cursor=" + deliveries(e.Client, "")[0].ID
		for attempts := 1; attempts < 13; attempts = len(d.Intentos) + 1 {
			d = awaitDelivery(t, e.Client, query, store.DeliveryPending, attempts)
			e.Clock.Set(d.ProximoIntento.Add(time.Second))
		}
		d = awaitDelivery(t, e.Client, query, store.DeliveryFailed, 13)
		equal(t, "attempts", len(d.Intentos), 13)
		if took := d.Intentos[12].Fecha.Sub(d.CreadoEn); took < 71*time.Hour || took > 80*time.Hour || d.ProximoIntento != nil {
			t.Errorf("gave up after %v, with the next attempt at %v", took, d.ProximoIntento)
		}

		status.Store(204)
		e.Post("/api/v1/entregas/"+d.ID+"/reenviar", "").Want(202)
		awaitDelivery(t, e.Client, query, store.DeliveryDone, 14)
		var same int
		for _, p := range r.all() {
			if p.id() == d.ID && string(p.body) == string(r.all()[0].body) && p.signedBy(t, hook.Secreto) {
				same++
			}
		}
		equal(t, "equal requests", same >= 14, true) // one more if the restart cut an attempt short
	}, allowLoopback)
}

func TestAnswersOfAReceiver(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		elsewhere := newReceiver(t, nil)
		cases := map[string]struct {
			answer http.HandlerFunc
			estado store.DeliveryState
			wait   time.Duration
		}{
			"redirección":  {http.RedirectHandler(elsewhere.url, http.StatusTemporaryRedirect).ServeHTTP, store.DeliveryPending, 0},
			"ya no existe": {answering(http.StatusGone), store.DeliveryFailed, 0},
			"cortó":        {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, store.DeliveryPending, 0},
			"con un error": {func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Retry-After", "99999")
				w.WriteHeader(http.StatusTooManyRequests)
			}, store.DeliveryPending, time.Hour},
			"aceptó": {func(w http.ResponseWriter, _ *http.Request) { // an answer with no end
				for err := error(nil); err == nil; {
					_, err = w.Write(make([]byte, 4096))
				}
			}, store.DeliveryDone, 0},
		}
		hooks := map[string]string{}
		for detail, c := range cases {
			hooks[detail] = subscribe(e.Client, newReceiver(t, c.answer).url).ID
		}
		e.Issue(comprobante.Factura, servertest.Factura)
		for detail, c := range cases {
			d := awaitDelivery(t, e.Client, "webhook_id="+hooks[detail], c.estado, 1)
			contains(t, d.Intentos[0].Detalle, detail)
			if c.wait > 0 {
				equal(t, "wait", d.ProximoIntento.Sub(d.Intentos[0].Fecha).Truncate(time.Minute), c.wait)
			}
		}
		equal(t, "redirects followed", len(elsewhere.all()), 0)
	}, allowLoopback)
}

func TestASlowReceiverDelaysNobody(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		held := make(chan struct{})
		release := sync.OnceFunc(func() { close(held) })
		defer release()
		slow, quick := newReceiver(t, func(http.ResponseWriter, *http.Request) { <-held }), newReceiver(t, nil)
		subscribe(e.Client, slow.url)
		subscribe(e.Client, quick.url)
		for range 12 {
			e.Issue(comprobante.Factura, servertest.Factura)
		}
		quick.await(t, 12)
		slow.await(t, 8)
		release()
		slow.await(t, 12)
	}, allowLoopback)
}

func TestTheGuardHoldsAtConnection(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		r := newReceiver(t, nil)
		subscribe(e.Client, r.url)
		e.Config.Notify.WebhookAllow = nil
		e.Restart()
		for _, url := range []string{r.url, strings.Replace(r.url, "127.0.0.1", "localhost", 1)} {
			problem := e.Post("/api/v1/webhooks", `{"url":"`+url+`"}`).Refused(422, "validation_error")
			equal(t, "fault", problem.Errores[0].Campo+" "+problem.Errores[0].Codigo, "url direccion_no_permitida")
		}
		e.Issue(comprobante.Factura, servertest.Factura)
		contains(t, awaitDelivery(t, e.Client, "", store.DeliveryPending, 1).Intentos[0].Detalle, "--webhook-allow")
		equal(t, "requests", len(r.all()), 0)
	}, allowLoopback)
}

func TestRotatedSecretsSignForADay(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		r := newReceiver(t, nil)
		hook := subscribe(e.Client, r.url)
		secrets := []string{hook.Secreto}
		for range 4 {
			e.Post("/v1/webhooks/"+hook.ID+"/rotar", "").Want(200).Decode(&hook)
			secrets = append(secrets, hook.Secreto)
		}
		e.Post("/v1/webhooks/"+hook.ID+"/rotar", "").Refused(409, "ESTADO_INVALIDO")
		for i, wait := range []time.Duration{23 * time.Hour, time.Hour} {
			e.Clock.Advance(wait)
			e.Issue(comprobante.Factura, servertest.Factura)
			p := r.await(t, i+1)[i]
			for _, secret := range secrets {
				equal(t, "signed", p.signedBy(t, secret), i == 0 || secret == hook.Secreto)
			}
		}
		e.Post("/v1/webhooks/"+hook.ID+"/rotar", "").Want(200)
	}, allowLoopback)
}

func TestSecretsAreShownOnlyOnce(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		r := newReceiver(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		hook := subscribe(e.Client, strings.Replace(r.url, "//", "//tienda:clave-oculta@", 1)+"/ruta-privada")
		e.Issue(comprobante.Factura, servertest.Factura)
		servertest.Eventually(t, "the failure is logged", func() bool { return strings.Contains(e.Log.String(), "a delivery failed") })
		user, password, _ := (&http.Request{Header: r.all()[0].header}).BasicAuth()
		equal(t, "credentials", user+":"+password, "tienda:clave-oculta")

		stored, err := store.FindWebhook(e.Server.DB.Read(t.Context()), e.Account.ID, hook.ID)
		servertest.Must(t, err)
		lacks(t, e.Get("/v1/webhooks").Want(200).Body+e.Get("/v1/entregas").Body+e.Log.String()+stored.URL+string(stored.Sealed),
			"clave-oculta", "tienda", strings.TrimPrefix(hook.Secreto, "whsec_"))
		lacks(t, e.Log.String(), "ruta-privada")
	}, allowLoopback)
}

func TestDeletingAWebhookCancelsWhatIsPending(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		r := newReceiver(t, answering(503))
		hook := subscribe(e.Client, r.url)
		e.Issue(comprobante.Factura, servertest.Factura)
		awaitDelivery(t, e.Client, "", store.DeliveryPending, 1)
		e.Do(http.MethodDelete, "/api/v1/webhooks/"+hook.ID, "").Want(204)
		d := awaitDelivery(t, e.Client, "webhook_id="+hook.ID, store.DeliveryCancelled, 2)

		e.Do(http.MethodDelete, "/api/v1/webhooks/"+hook.ID, "").Refused(404, "not_found")
		e.Post("/api/v1/webhooks/"+hook.ID+"/rotar", "").Refused(404, "not_found")
		e.Post("/api/v1/entregas/"+d.ID+"/reenviar", "").Refused(409, "invalid_state")
		equal(t, "list", e.Get("/api/v1/webhooks").Body, `{"datos":[]}`)
		e.Issue(comprobante.Factura, servertest.Factura)
		equal(t, "deliveries", e.Count(`SELECT count(*) FROM deliveries`), 1)
		equal(t, "secrets kept", e.Count(`SELECT count(sealed) FROM webhooks`), 0)
		r.await(t, 1)
	}, allowLoopback)
}

func TestOldDeliveriesArePurged(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		kept, deleted := subscribe(e.Client, newReceiver(t, nil).url), subscribe(e.Client, newReceiver(t, nil).url)
		e.Do(http.MethodDelete, "/v1/webhooks/"+deleted.ID, "").Want(204)
		e.Issue(comprobante.Factura, servertest.Factura)
		d := awaitDelivery(t, e.Client, "", store.DeliveryDone, 1)
		servertest.Must(t, e.Server.DB.Write(t.Context(), func(tx *database.Tx) (err error) {
			for i := 0; i < 250 && err == nil; i++ {
				err = store.InsertDelivery(tx, &store.Delivery{AccountID: e.Account.ID})
			}
			return err
		}))
		e.Clock.Advance(2 * day)
		e.Post("/v1/entregas/"+d.ID+"/reenviar", "").Want(202)
		awaitDelivery(t, e.Client, "webhook_id="+kept.ID, store.DeliveryDone, 2)
		e.Clock.Advance(59 * day)
		e.Restart()
		servertest.Eventually(t, "the deleted webhook is gone", func() bool { return e.Count(`SELECT count(*) FROM webhooks`) == 1 })
		equal(t, "deliveries", e.Count(`SELECT count(*) FROM deliveries`), 1)
		equal(t, "the one kept", deliveries(e.Client, "")[0].ID, d.ID)
	}, allowLoopback)
}
