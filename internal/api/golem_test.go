package api_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

func TestGolemReplaysTheComprobanteAsItIsNow(t *testing.T) {
	for _, prefer := range []string{"respond-async", "wait=0", "respond-async, wait=1"} {
		t.Run(prefer, func(t *testing.T) {
			inDialect(t, wire.Golem, 9, func(t *testing.T, r rig) {
				r.SRI.SetStalled(true)
				first := r.Post(r.facturas(), factura, header, sale, "Prefer", prefer).Want(http.StatusAccepted).Comprobante()
				r.Clock.Advance(time.Second)
				again := r.send(factura).Want(http.StatusAccepted)
				if first.Estado != store.EnProceso || !again.Replayed() || again.Comprobante().Estado != store.EnProceso {
					t.Fatalf("first %+v, again %s", first, again.Body)
				}
				r.SRI.SetStalled(false)
				r.Await(first.ID, store.Autorizado)
				r.replays(t, r.send(factura), first)
				r.WantTally(servertest.Times(1))
			})
		})
	}
}

func TestGolemSaysWhenTheFirstRequestIsStillOpen(t *testing.T) {
	inDialect(t, wire.Golem, 9, func(t *testing.T, r rig) {
		r.SRI.SetStalled(true)
		answer := make(chan *servertest.Response)
		go func() { answer <- r.send(factura) }()
		servertest.Eventually(t, "it is stored", func() bool { return r.Count(`SELECT count(*) FROM comprobantes`) == 1 })

		open := r.send(factura)
		if open.Refused(409, "IDEMPOTENCIA_EN_PROCESO"); open.Header.Get("Retry-After") != "1" || open.Replayed() {
			t.Errorf("got %v", open.Header)
		}
		r.send(invalidFactura).Refused(409, "IDEMPOTENCIA_CUERPO_DISTINTO")
		// Once its wait has run out, as after a crash, nobody is answering it.
		r.Clock.Advance(r.Config.Wait)
		r.send(factura).Want(http.StatusAccepted)

		r.SRI.SetStalled(false)
		if first := r.created(t, <-answer); first.Estado != store.Autorizado || first.Autorizacion.Numero != first.ClaveAcceso {
			t.Errorf("got %+v", first)
		}
		r.WantTally(servertest.Times(1))
	})
}

func TestGolemLeavesTheKeyFreeAfterARefusal(t *testing.T) {
	inDialect(t, wire.Golem, 0, func(t *testing.T, r rig) {
		r.send(`{`).Refused(400, "JSON_INVALIDO")
		r.send(invalidFactura).Refused(422, "VALIDACION")
		r.send(factura).Refused(402, "CREDITOS_INSUFICIENTES")
		r.Meter(1)
		r.created(t, r.send(factura))
		r.WantTally(servertest.Times(1))
	})
}

func TestGolemKeysBelongToTheCompany(t *testing.T) {
	inDialect(t, wire.Golem, 9, func(t *testing.T, r rig) {
		first := r.created(t, r.send(factura))
		other := r.NewClient(servertest.RUC, comprobante.Pruebas)
		token := other.Secret
		other.Secret = ""
		r.replays(t, other.Post(r.facturas(), factura, header, sale, "Authorization", "Bearer "+token), first)
		r.WantTally(servertest.Times(1))
	})
}

func TestGolemKeyFormat(t *testing.T) {
	inDialect(t, wire.Golem, 9, func(t *testing.T, r rig) {
		for _, bad := range []string{"", "1234567", strings.Repeat("k", 101), "con espacio", "pedido/1001", "pedido-año", `"order-90210"`} {
			r.Post(r.facturas(), factura, header, bad).Refused(400, "IDEMPOTENCY_KEY_INVALIDA")
		}
		for _, good := range []string{"aZ09-_.:", strings.Repeat("k", 100), "e9a03c57-2d4b-4f18-a6c9-5b7e1d0f3a62"} {
			r.created(t, r.Post(r.facturas(), factura, header, good))
		}
		r.WantTally(servertest.Times(3))
	})
}

func TestGolemReplaysAReturnedComprobanteAndKeepsItsCredit(t *testing.T) {
	inDialect(t, wire.Golem, 9, func(t *testing.T, r rig) {
		r.SRI.Script(simulator.Reception, simulator.Return("35"))
		returned := r.created(t, r.send(factura))
		if returned.Estado != store.Devuelto || returned.Mensajes[0].Codigo != "35" || returned.Mensajes[0].QueHacer == "" {
			t.Fatalf("got %+v", returned)
		}
		r.replays(t, r.send(factura), returned)
		var cuenta wire.Cuenta
		if r.Get("/v1/cuenta").Decode(&cuenta); *cuenta.Creditos != 8 {
			t.Errorf("%d credits left", *cuenta.Creditos)
		}
		r.WantTally(servertest.Times(1))
	})
}

func TestShutdownAnswersAWaitingRequest(t *testing.T) {
	inDialect(t, wire.Golem, 9, func(t *testing.T, r rig) {
		r.SRI.Script(simulator.Reception, simulator.Delay(time.Second))
		answer := make(chan *servertest.Response)
		client := *r.Client
		go func() { answer <- client.Post(r.facturas(), factura, header, sale) }()
		servertest.Eventually(t, "it is being sent", func() bool { return r.SRI.Calls(simulator.Reception) == 1 })
		r.Restart()
		if response := <-answer; response.Status != http.StatusAccepted && response.Status != http.StatusCreated {
			t.Errorf("got %d %s", response.Status, response.Body)
		}
		r.WantTally(servertest.Times(1))
	})
}
