package audit_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/audit"
	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

func TestEveryTypeIsSound(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		sound(t, e.Server.DB)
		for _, tipo := range comprobante.Tipos {
			e.Issue(tipo, servertest.Example(t, tipo))
		}
		discounted := strings.Replace(servertest.Factura, `"cantidad":1`, `"cantidad":3,"descuento_porcentaje":12.5`, 1)
		e.Issue(comprobante.NotaCredito, noteFor(e.Issue(comprobante.Factura, servertest.With(discounted, `"precios_incluyen_iva":true,"propina":2`))))
		e.Post("/api/v1/facturas", `{}`, "Idempotency-Key", "refused").Want(http.StatusUnprocessableEntity)
		if r := sound(t, e.Server.DB); r.Comprobantes != 8 || r.Signatures != 8 || len(r.Series) != 6 || r.Duplicates != 0 {
			t.Errorf("got %+v", r)
		}
	})
}

func TestSoundWhileTheServerWrites(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		const clients, each = 4, 60 // more than a page
		_, err := e.Server.Tenants.AddCredits(t.Context(), e.Account.ID, 1000)
		servertest.Must(t, err)
		e.SRI.SetFaults(simulator.Faults{Trust: true, Return: 0.1, Reject: 0.1, Busy: 0.1})
		var writers sync.WaitGroup
		defer writers.Wait()
		for client := range clients {
			writers.Go(func() {
				for i := range each {
					e.Post("/api/v1/facturas", servertest.Factura, "Idempotency-Key", fmt.Sprint(client, "-", i))
				}
			})
		}
		servertest.Eventually(t, "all are signed", func() bool { return sound(t, e.Server.DB).Signatures == clients*each })
	})
}

// wantPairs checks the audit's list, and that the store's quick one has the linked pairs among them.
func wantPairs(t *testing.T, e *servertest.Env, want ...audit.Duplicate) {
	t.Helper()
	if got := sound(t, e.Server.DB).duplicates; !slices.Equal(got, want) {
		t.Fatalf("the audit lists %v, want %v", got, want)
	}
	want = slices.DeleteFunc(want, func(d audit.Duplicate) bool { return d.Reason == audit.SameSale || d.Reason == audit.CreditedLate })
	for _, limit := range []int{1, 10} {
		pairs, err := store.PossibleDuplicates(e.Server.DB.Read(t.Context()), e.Account.ID, limit)
		servertest.Must(t, err)
		var got []audit.Duplicate
		for _, p := range pairs {
			got = append(got, audit.Duplicate{Earlier: p.Earlier.PublicID, Later: p.Later.PublicID, Reason: p.Reason})
		}
		if !slices.Equal(got, want[:min(limit, len(want))]) {
			t.Fatalf("with limit %d the store lists %v, want %v", limit, got, want)
		}
	}
	if foreign, err := store.PossibleDuplicates(e.Server.DB.Read(t.Context()), e.Account.ID+1, 10); err != nil || len(foreign) > 0 {
		t.Fatalf("another account sees %v, %v", foreign, err)
	}
}

func pair(earlier, later wire.Comprobante, reason store.DuplicateReason) audit.Duplicate {
	return audit.Duplicate{Earlier: earlier.ID, Later: later.ID, Reason: reason}
}

func TestExpiredKeyIsAPossibleDuplicateUntilAnnulled(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		var c [3]wire.Comprobante
		for i := range c {
			c[i] = keyed(e, "order-1", servertest.With(servertest.Factura, `"referencia":"A"`))
			e.Clock.Advance(25 * time.Hour)
		}
		wantPairs(t, e, pair(c[1], c[2], store.ExpiredKey), pair(c[0], c[1], store.ExpiredKey))
		e.SRI.Annul(c[1].ClaveAcceso)
		consult(e, c[1], store.Anulado)
		wantPairs(t, e, pair(c[0], c[2], store.ExpiredKey))
		e.SRI.Annul(c[2].ClaveAcceso)
		consult(e, c[2], store.Anulado)
		wantPairs(t, e)
	})
}

func TestLateAuthorisationBesideItsReplacement(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		replacing := func(c wire.Comprobante) string {
			return servertest.With(servertest.Factura, `"reemplaza_a":"`+c.ID+`"`)
		}
		first := rejected(e, comprobante.Factura, servertest.Factura)
		third := e.Issue(comprobante.Factura, replacing(rejected(e, comprobante.Factura, replacing(first))))
		wantPairs(t, e)
		e.SRI.Authorize(first.ClaveAcceso)
		consult(e, first, store.Autorizado)
		wantPairs(t, e, pair(first, third, store.AuthorizedLate))
	})
}

func TestLookalikesAndLateNotesAreListed(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		body := servertest.With(servertest.Factura, `"referencia":"A"`)
		first := e.Issue(comprobante.Factura, body)
		e.Issue(comprobante.Factura, strings.Replace(body, "75.0", "76", 1))
		e.Issue(comprobante.Factura, strings.Replace(body, "0991234567001", "1799999991001", 1))
		e.Issue(comprobante.Factura, strings.Replace(body, `"A"`, `"B"`, 1))
		rejected(e, comprobante.Factura, body)
		late := rejected(e, comprobante.NotaCredito, noteFor(first))
		e.Issue(comprobante.NotaCredito, noteFor(first))
		wantPairs(t, e)

		again := e.Issue(comprobante.Factura, body)
		e.SRI.Authorize(late.ClaveAcceso)
		consult(e, late, store.Autorizado)
		wantPairs(t, e, pair(first, late, audit.CreditedLate), pair(first, again, audit.SameSale))
	})
}
