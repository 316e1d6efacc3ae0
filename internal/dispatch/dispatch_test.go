package dispatch_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/server"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/tenants"
	"github.com/unavez/unavez/internal/wire"
	"github.com/unavez/unavez/internal/xades"
	"github.com/unavez/unavez/internal/xades/xadestest"
)

type steps = []simulator.Behaviour

func post(client *servertest.Client) wire.Comprobante {
	return client.Post("/api/v1/facturas", servertest.Factura).Want(http.StatusAccepted).Comprobante()
}

// history returns the states that a comprobante went through, and all its details.
func history(e *servertest.Env, id string) (states, details string) {
	var events wire.Eventos
	e.Get("/api/v1/comprobantes/" + id + "/eventos").Want(http.StatusOK).Decode(&events)
	for _, event := range events.Datos {
		if event.Estado != nil {
			states += " " + string(*event.Estado)
		}
		details += event.Detalle + "\n"
	}
	return strings.TrimSpace(states), details
}

// hurryUntil runs the clock fast until done.
func hurryUntil(t *testing.T, e *servertest.Env, step time.Duration, what string, done func() bool) {
	t.Helper()
	servertest.Eventually(t, what, func() bool {
		e.Clock.Advance(step)
		return done()
	})
}

func awaitIdle(t *testing.T, e *servertest.Env) {
	t.Helper()
	servertest.Eventually(t, "no work is left", func() bool { return e.Count(`SELECT count(*) FROM outbox`) == 0 })
}

func TestNoFailureOfTheSRIMakesASecondDocument(t *testing.T) {
	t.Parallel()
	stored := simulator.AfterStoring
	for name, test := range map[string]struct {
		reception, authorization steps
		submissions              int
	}{
		"no fault":                {nil, nil, 1},
		"stored, then dropped":    {steps{simulator.Drop}, nil, 1},
		"stored, then 302":        {steps{stored(simulator.Redirect)}, nil, 1},
		"stored, then code 50":    {steps{stored(simulator.Internal)}, nil, 1},
		"never stored":            {steps{simulator.Reset, simulator.Fault, simulator.HTML}, nil, 1},
		"code 70":                 {steps{simulator.Busy}, steps{simulator.InProcess, simulator.InProcess}, 1},
		"a false zero":            {nil, steps{simulator.FalseZero, simulator.FalseZero}, 1},
		"queries fail":            {nil, steps{simulator.Redirect, simulator.Empty, simulator.Fault}, 1},
		"dropped, false zero, 43": {steps{simulator.Drop}, steps{simulator.FalseZero}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			servertest.Each(t, func(t *testing.T, e *servertest.Env) {
				e.SRI.Script(simulator.Reception, test.reception...)
				e.SRI.Script(simulator.Authorization, test.authorization...)
				c := e.Await(post(e.Client).ID, store.Autorizado)
				awaitIdle(t, e)
				seen := e.SRI.Documents()
				if len(seen) != 1 || seen[0].Clave != c.ClaveAcceso || seen[0].Versions != 1 || seen[0].Submissions != test.submissions {
					t.Errorf("the SRI saw %+v", seen)
				}
				if states, _ := history(e, c.ID); states != "PENDIENTE EN_PROCESO AUTORIZADO" {
					t.Error(states)
				}
			})
		})
	}
}

func TestZeroThatLastsLeadsToTheSameBytesAgain(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		e.SRI.SetFaults(simulator.Faults{FalseZero: 1})
		start, c := e.Clock.Now(), post(e.Client)
		hurryUntil(t, e, 100*time.Millisecond, "it is sent again", func() bool { return len(e.SRI.Submissions()) > 1 })
		if waited := e.Clock.Now().Sub(start); waited < 20*time.Second {
			t.Errorf("sent again after only %v", waited)
		}
		e.SRI.SetFaults(simulator.Faults{})
		e.Await(c.ID, store.Autorizado)
		if seen := e.SRI.Documents(); seen[0].Versions != 1 {
			t.Errorf("the SRI saw %+v", seen)
		}
	})
}

func TestAnOutageIsProbedGentlyAndDrainedAfterARestart(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		const sales = 40
		e.SRI.SetDown(true)
		for range sales {
			post(e.Client)
		}
		servertest.Eventually(t, "calls have failed", func() bool { return e.SRI.Calls(simulator.Authorization) > 0 })
		if tried := e.SRI.Calls(simulator.Reception); tried >= sales {
			t.Errorf("%d submissions to an SRI that is down", tried)
		}
		e.Restart()
		e.SRI.SetDown(false)
		e.WantTally(servertest.Tally{Comprobantes: sales, Numbers: sales, Submissions: sales})
	})
}

func TestSubmissionsStartInNumberOrder(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		e.SRI.SetStalled(true)
		var claves []string
		for range 45 {
			claves = append(claves, post(e.Client).ClaveAcceso)
		}
		if calls := e.SRI.Calls(simulator.Reception); calls > 1 {
			t.Errorf("%d calls at once", calls)
		}
		e.SRI.SetStalled(false)
		awaitIdle(t, e)
		if got := e.SRI.Submissions(); !slices.Equal(got, claves) {
			t.Errorf("got %v", got)
		}
	}, func(config *server.Config) { config.SRI.Concurrency = 1 })
}

func TestWorkWaitsForARenewedCertificateAndDelaysNobody(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		load := func(signer *xades.Signer) {
			servertest.Must(t, e.Server.Tenants.SetCompany(t.Context(), servertest.RUC, tenants.CompanyChange{Signer: signer}))
		}
		expiring, err := xades.Open(xadestest.P12(t, servertest.RUC, e.Clock.Now().Add(time.Hour)), xadestest.Password, e.Clock.Now())
		servertest.Must(t, err)
		load(expiring)
		e.SRI.Script(simulator.Reception, simulator.Delay(2*time.Second))
		for range 3 { // two are signed ahead, while the first is with the SRI
			post(e.Client)
		}
		waiting := post(e.Client)

		e.AddCompany(servertest.OtherRUC)
		e.Clock.Advance(2 * time.Hour)
		servertest.Eventually(t, "it says why it waits", func() bool {
			_, details := history(e, waiting.ID)
			return strings.Contains(details, "certificado")
		})
		if other := e.NewClient(servertest.OtherRUC, comprobante.Pruebas).Issue(comprobante.Factura, servertest.Factura); other.Estado != store.Autorizado {
			t.Errorf("got %+v", other)
		}
		e.Get("/api/v1/comprobantes/"+waiting.ID+"/xml").Refused(409, "invalid_state")
		load(xadestest.Signer(t, servertest.RUC))
		e.Await(waiting.ID, store.Autorizado)
	}, func(config *server.Config) { config.SRI.Concurrency = 1 })
}

func TestARetryIsNotLostWhenTheClockIsSetBack(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		e.Clock.Advance(3 * time.Hour)
		e.SRI.SetFaults(simulator.Faults{FalseZero: 1})
		c := post(e.Client)
		servertest.Eventually(t, "it is being polled", func() bool { return e.SRI.Calls(simulator.Authorization) > 1 })
		e.Clock.Advance(-3 * time.Hour)
		e.SRI.SetFaults(simulator.Faults{})
		calls := e.SRI.Calls(simulator.Authorization)
		servertest.Eventually(t, "it is polled again", func() bool {
			return e.SRI.Calls(simulator.Authorization) > calls+1 || e.Get("/v1/comprobantes/"+c.ID).Comprobante().Estado.Final()
		})
	})
}
