package api_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

func pens(cantidad int) string {
	return fmt.Sprintf(`"detalles":[{"descripcion":"Esfero","cantidad":%d,"precio_unitario":1.10,"tarifa_iva":15}]`, cantidad)
}

func sellTwoPens(r rig) wire.Comprobante {
	return r.Issue(comprobante.Factura, `{"tipo_identificacion":"04","identificacion":"0991234567001","razon_social":"ACME S.A.",`+pens(2)+`}`)
}

func refund(facturaID string, cantidad int) string {
	return fmt.Sprintf(`{"factura_id":%q,"motivo":"Devolución",%s}`, facturaID, pens(cantidad))
}

func TestConcurrentNotesNeverExceedTheirFacturaAndAddUpToIt(t *testing.T) {
	inBothDialects(t, 99, func(t *testing.T, r rig) {
		sold := sellTwoPens(r)
		var accepted int
		var credited comprobante.Amount
		for _, response := range together(12, func(i int) *servertest.Response {
			return r.Post(r.IssuePrefix+"/notas-credito", refund([]string{sold.ID, sold.ClaveAcceso}[i%2], 1))
		}) {
			if response.Status == http.StatusUnprocessableEntity {
				continue
			}
			accepted++
			credited += r.created(t, response).Totales.ImporteTotal
		}
		if accepted != 2 || credited.String() != "2.53" {
			t.Errorf("%d notes for %s", accepted, credited)
		}
		r.WantTally(servertest.Times(3))
	})
}

func TestARejectedNoteIsMeasuredAgainWhenResent(t *testing.T) {
	inDialect(t, wire.Golem, 99, func(t *testing.T, r rig) {
		sold, other := sellTwoPens(r), sellTwoPens(r)
		r.SRI.Script(simulator.Reception, simulator.Reject("39"))
		whole := r.Issue(comprobante.NotaCredito, `{"motivo":"Devolución","factura_id":"`+sold.ID+`"}`)
		if whole.Estado != store.NoAutorizado || whole.Totales != sold.Totales {
			t.Fatalf("got %+v", whole)
		}
		r.Issue(comprobante.NotaCredito, refund(sold.ID, 1))

		reenviar := "/v1/comprobantes/" + whole.ID + "/reenviar"
		for _, body := range []string{"", refund(sold.ID, 2), refund(other.ID, 1)} {
			r.refused(t, r.Post(reenviar, body), wire.Validation)
		}
		r.Post(reenviar, refund(sold.ID, 1)).Want(http.StatusAccepted)
		if got := r.Await(whole.ID, store.Autorizado).Totales.ImporteTotal.String(); got != "1.26" {
			t.Errorf("the last note is for %s, want what is left: 1.26", got)
		}
	})
}

func TestOnlyAnAuthorisedFacturaIsCredited(t *testing.T) {
	inDialect(t, wire.Golem, 99, func(t *testing.T, r rig) {
		r.SRI.Script(simulator.Reception, simulator.Return("35"))
		retencion := servertest.Example(t, comprobante.Retencion)
		for _, id := range []string{sellTwoPens(r).ID, r.Issue(comprobante.Retencion, retencion).ID, "cmp_nada"} {
			if problem := r.refused(t, r.Post("/v1/comprobantes/notas-credito", refund(id, 1)), wire.Validation); problem.Errores[0].Campo != "factura_id" {
				t.Errorf("got %+v", problem)
			}
		}
		r.WantTally(servertest.Times(2))
	})
}
