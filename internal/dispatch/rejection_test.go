package dispatch_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/server"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

var corrected = strings.Replace(servertest.Factura, "75.0", "100", 1)

func act(e *servertest.Env, c wire.Comprobante, action, body string) *servertest.Response {
	return e.Post("/api/v1/comprobantes/"+c.ID+"/"+action, body)
}

func reject(e *servertest.Env, script ...simulator.Behaviour) wire.Comprobante {
	e.SRI.Script(simulator.Reception, script...)
	return e.Issue(comprobante.Factura, servertest.Factura)
}

func TestReenviarKeepsNumberDateClaveAndCreditAndIgnoresTheOldRefusal(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		e.Meter(1)
		refused := reject(e, simulator.Reject("39"))
		if refused.Estado != store.NoAutorizado || refused.Mensajes[0].Codigo != "39" || refused.Autorizacion != nil {
			t.Fatalf("got %+v", refused)
		}
		e.Clock.Advance(20 * time.Hour)
		act(e, refused, "reenviar", servertest.With(corrected, `"punto_emision":"002"`)).Refused(422, "validation_error")
		e.SRI.Script(simulator.Authorization, simulator.StaleRefusal, simulator.StaleRefusal)
		act(e, refused, "reenviar", corrected).Want(http.StatusAccepted)
		act(e, refused, "reenviar", corrected).Refused(409, "invalid_state")

		got := e.Await(refused.ID, store.Autorizado)
		if got.ClaveAcceso != refused.ClaveAcceso || got.FechaEmision != refused.FechaEmision || got.Totales.ImporteTotal.String() != "115.00" {
			t.Errorf("got %+v", got)
		}
		if states, _ := history(e, got.ID); states != "PENDIENTE EN_PROCESO NO_AUTORIZADO PENDIENTE EN_PROCESO AUTORIZADO" {
			t.Error(states)
		}
		e.WantTally(servertest.Tally{Comprobantes: 1, Numbers: 1, Charges: 1, Submissions: 2})
		if kept := e.Count(`SELECT count(*) FROM signatures`); kept != 2 {
			t.Errorf("%d signed versions kept", kept)
		}
	})
}

func TestARefusalOfTheNewVersionCounts(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		refused := reject(e, simulator.Reject("39"), simulator.Reject("52"))
		act(e, refused, "reenviar", "{}").Want(http.StatusAccepted)
		if again := e.Await(refused.ID, store.NoAutorizado); again.Mensajes[0].Codigo != "52" {
			t.Errorf("got %+v", again.Mensajes)
		}
	})
}

func TestXMLAndTotalsFollowTheVersionThatWasAuthorised(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		refused := reject(e, simulator.Reject("39"))
		e.SRI.Authorize(refused.ClaveAcceso)
		act(e, refused, "reenviar", servertest.With(corrected, `"referencia":"v2"`)).Want(http.StatusAccepted)
		got := e.Await(refused.ID, store.Autorizado)
		if xml := e.Get("/v1/comprobantes/" + got.ID + "/xml").Body; got.Totales != refused.Totales || got.Referencia != nil || !strings.Contains(xml, "<importeTotal>86.25<") {
			t.Errorf("got %+v", got)
		}
	})
}

func TestARejectionAfterAnUnknownOutcomeIsWatchedForADay(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		reject(e, simulator.Return("35"))
		if jobs := e.Count(`SELECT count(*) FROM outbox`); jobs != 0 {
			t.Fatal("a certain rejection is watched")
		}
		late, never := reject(e, simulator.Reset, simulator.Return("65")), reject(e, simulator.Reset, simulator.Return("65"))
		e.Clock.Advance(23 * time.Hour)
		e.SRI.Authorize(late.ClaveAcceso)
		hurryUntil(t, e, time.Minute, "the watch ends", func() bool { return e.Count(`SELECT count(*) FROM outbox`) == 0 })
		e.Await(late.ID, store.Autorizado)
		e.Await(never.ID, store.Devuelto)
	})
}

func TestARejectedComprobanteIsEitherResentOrReplacedOnce(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		for round := range 4 {
			returned := reject(e, simulator.Return("35"))
			replacement := servertest.With(corrected, `"reemplaza_a":"`+returned.ID+`"`)
			statuses := make(chan int, 8)
			var group sync.WaitGroup
			for i := range cap(statuses) {
				group.Go(func() {
					if i < round*2 {
						statuses <- act(e, returned, "reenviar", "").Status
					} else {
						statuses <- e.Post("/api/v1/facturas", replacement).Status
					}
				})
			}
			group.Wait()
			counts := map[int]int{}
			for range cap(statuses) {
				counts[<-statuses]++
			}
			if counts[http.StatusAccepted] != 1 || counts[http.StatusConflict] != 7 {
				t.Fatalf("got %v", counts)
			}
			awaitIdle(t, e)
			act(e, returned, "reenviar", "").Refused(409, "invalid_state")
			if valid := e.Count(`SELECT count(*) FROM comprobantes WHERE estado = 'AUTORIZADO'`); valid != round+1 {
				t.Fatalf("%d authorised for %d sales", valid, round+1)
			}
		}
	})
}

func TestAReplacementGoesNoFurtherOnceTheOriginalIsAuthorisedLate(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		replacing := func(c wire.Comprobante) string { return servertest.With(corrected, `"reemplaza_a":"`+c.ID+`"`) }
		original := reject(e, simulator.Reject("39"))
		e.SRI.Script(simulator.Reception, simulator.Return("35"), simulator.Return("35"))
		last := e.Issue(comprobante.Factura, replacing(e.Issue(comprobante.Factura, replacing(original))))
		e.SRI.Authorize(original.ClaveAcceso)
		act(e, original, "consultar", "").Want(http.StatusOK)
		for _, response := range []*servertest.Response{act(e, last, "reenviar", ""), e.Post("/api/v1/facturas", replacing(last))} {
			if problem := response.Refused(409, "invalid_state"); !strings.Contains(problem.Detail, original.ID) {
				t.Errorf("got %+v", problem)
			}
		}
		e.SRI.Annul(original.ClaveAcceso)
		act(e, original, "consultar", "").Want(http.StatusOK)
		act(e, last, "reenviar", "").Want(http.StatusAccepted)
	})
}

func TestFiveTakenNumbersInARowHoldTheSeries(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		for number := 1; number <= 10; number++ {
			want := store.Autorizado
			if number != 5 {
				want = store.Devuelto
				e.SRI.TakeNumber(servertest.RUC, "01", fmt.Sprintf("001-001-%09d", number))
			}
			got := e.Issue(comprobante.Factura, servertest.Factura)
			if got.Estado != want || want == store.Devuelto && (got.Mensajes[0].Codigo != "45" || !strings.Contains(got.Mensajes[0].QueHacer, "series set")) {
				t.Fatalf("got %+v", got)
			}
		}
		e.Post("/api/v1/facturas", servertest.Factura).Refused(409, "issuer_not_ready")
		e.Issue(comprobante.Factura, servertest.With(servertest.Factura, `"punto_emision":2`))
		servertest.Must(t, e.Server.Tenants.SetSeries(t.Context(), store.SeriesKey{AccountID: e.Account.ID, Tipo: comprobante.Factura, Code: "001-001"}, 500))
		if got := e.Issue(comprobante.Factura, servertest.Factura); got.Numero != "001-001-000000500" || got.Estado != store.Autorizado {
			t.Errorf("got %+v", got)
		}
	})
}

func TestA45ForOurOwnClaveIsNoRejection(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		e.SRI.Script(simulator.Reception, simulator.Drop, simulator.Return("45"))
		e.SRI.Script(simulator.Authorization, simulator.FalseZero, simulator.FalseZero)
		if got := e.Issue(comprobante.Factura, servertest.Factura); got.Estado != store.Autorizado {
			t.Errorf("got %+v", got)
		}
	})
}

func TestConsultarRecordsALateAuthorisationAndAnAnnulment(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		c := reject(e, simulator.Reject("39"))
		want := func(estado store.Estado) {
			t.Helper()
			if got := act(e, c, "consultar", "").Want(http.StatusOK).Comprobante(); got.Estado != estado {
				t.Fatalf("got %s, want %s", got.Estado, estado)
			}
		}
		want(store.NoAutorizado)
		e.SRI.Authorize(c.ClaveAcceso)
		want(store.Autorizado)
		e.SRI.Script(simulator.Status, simulator.FalseZero, simulator.Fault)
		want(store.Autorizado)
		act(e, c, "consultar", "").Refused(503, "unavailable")
		e.SRI.Annul(c.ClaveAcceso)
		want(store.Anulado)
		want(store.Anulado)
		if states, _ := history(e, c.ID); states != "PENDIENTE EN_PROCESO NO_AUTORIZADO AUTORIZADO ANULADO" {
			t.Error(states)
		}
		act(e, c, "reenviar", "").Refused(409, "invalid_state")
	}, func(config *server.Config) { config.SRI.Concurrency = 1 })
}
