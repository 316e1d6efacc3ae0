package api_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

func wantCopy(t *testing.T, again, first *servertest.Response) {
	t.Helper()
	if first.Replayed() || !again.Replayed() || again.Status != first.Status || again.Body != first.Body ||
		again.Header.Get("Content-Type") != first.Header.Get("Content-Type") {
		t.Fatalf("first %d %v %s\nagain %d %v %s", first.Status, first.Header, first.Body, again.Status, again.Header, again.Body)
	}
}

func TestEmitooAnswersAtOnceAndRepeatsThoseBytes(t *testing.T) {
	inDialect(t, wire.Emitoo, 9, func(t *testing.T, r rig) {
		r.SRI.SetStalled(true)
		first := r.send(factura)
		if got := r.created(t, first); got.Estado != store.Pendiente {
			t.Errorf("first answered as %s", got.Estado)
		}
		r.SRI.SetStalled(false)
		r.Await(first.Comprobante().ID, store.Autorizado)
		r.Restart()
		wantCopy(t, r.send(factura), first)
		r.WantTally(servertest.Times(1))
	})
}

func TestEmitooReplaysRefusalsUntilTheKeyExpires(t *testing.T) {
	inDialect(t, wire.Emitoo, 0, func(t *testing.T, r rig) {
		invalid := r.send(invalidFactura)
		if problem := invalid.Refused(422, "validation_error"); problem.Errores[0].Campo != "detalles[0].cantidad" {
			t.Errorf("got %+v", problem)
		}
		unpaid := r.Post(r.facturas(), factura, header, "unpaid")
		unpaid.Refused(402, "insufficient_credits")
		r.Meter(5)
		wantCopy(t, r.send(invalidFactura), invalid)
		wantCopy(t, r.Post(r.facturas(), factura, header, "unpaid"), unpaid)
		r.send(factura).Refused(409, "idempotency_conflict")
		r.WantTally(servertest.Times(0))

		r.Clock.Advance(24 * time.Hour)
		r.created(t, r.send(factura))
		r.WantTally(servertest.Times(1))
	})
}

func TestEmitooKeysBelongToAnAPIKeyAndSurviveItsRotation(t *testing.T) {
	inDialect(t, wire.Emitoo, 9, func(t *testing.T, r rig) {
		first := r.send(factura)
		r.created(t, r.NewClient(servertest.RUC, comprobante.Pruebas).Post(r.facturas(), factura, header, sale))
		rotated, err := r.Server.Tenants.RotateKey(t.Context(), r.KeyID, 0)
		servertest.Must(t, err)
		r.send(factura).Refused(401, "unauthorized")
		r.Secret = rotated
		wantCopy(t, r.send(factura), first)
		r.WantTally(servertest.Times(2))
	})
}

func TestEmitooKeyFormat(t *testing.T) {
	inDialect(t, wire.Emitoo, 9, func(t *testing.T, r rig) {
		for _, bad := range [][]string{{header, ""}, {header, `""`}, {header, strings.Repeat("k", 256)}, {header, "a", header, "b"}} {
			r.Post(r.facturas(), factura, bad...).Refused(400, "invalid_idempotency_key")
		}
		for key, same := range map[string][]string{
			"k":                      {header, `"k"`},
			"K":                      {header, "K", header, "K"},
			"pedido nº 1/año":        {header, "pedido n\xba 1/a\xf1o"},
			strings.Repeat("ñ", 255): {header, `"` + strings.Repeat("ñ", 255) + `"`},
		} {
			first := r.Post(r.facturas(), factura, header, key).Want(http.StatusAccepted)
			wantCopy(t, r.Post(r.facturas(), factura, same...), first)
		}
		r.WantTally(servertest.Times(4))
	})
}

func TestExpiredAnswersArePurgedAndTheKeyIsStillRemembered(t *testing.T) {
	inDialect(t, wire.Emitoo, 9, func(t *testing.T, r rig) {
		first := r.Await(r.created(t, r.send(factura)).ID, store.Autorizado)
		r.Post(r.facturas(), invalidFactura, header, "refused").Want(422)
		r.Clock.Advance(23 * time.Hour)
		live := r.Post(r.facturas(), factura, header, "live")
		r.Clock.Advance(2 * time.Hour)
		r.Restart()
		servertest.Eventually(t, "only live answers remain", func() bool {
			return r.Count(`SELECT count(*) FROM replies`) == 1 && r.Count(`SELECT count(*) FROM idempotency_keys`) == 2
		})
		wantCopy(t, r.Post(r.facturas(), factura, header, "live"), live)
		if again := r.created(t, r.send(factura)); *again.PosibleDuplicadoDe != first.ID {
			t.Errorf("got %+v", again)
		}
	})
}
