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

func TestAFacturaOfOursNamedByItsNumberIsCappedToo(t *testing.T) {
	inDialect(t, wire.Golem, 99, func(t *testing.T, r rig) {
		sold := sellTwoPens(r)
		byNumber := func(numero string, fecha comprobante.Date, buyer string, cantidad int) string {
			return fmt.Sprintf(`{"documento_modificado":{"numero":%q,"fecha_emision":%q},"motivo":"Devolución",
				"tipo_identificacion":"04","identificacion":%q,"razon_social":"ACME",%s}`, numero, fecha, buyer, pens(cantidad))
		}
		refusedFor := func(body, campo, codigo string) {
			t.Helper()
			if fault := r.refused(t, r.Post("/v1/comprobantes/notas-credito", body), wire.Validation).Errores[0]; fault.Campo != campo || fault.Codigo != codigo {
				t.Errorf("got %+v", fault)
			}
		}
		const buyer = "0991234567001"
		refusedFor(byNumber("1-1-1", sold.FechaEmision, buyer, 3), "detalles", "excede_factura")
		refusedFor(byNumber("1-1-1", sold.FechaEmision, "0997654321001", 1), "identificacion", "campos_incompatibles")
		first := r.Issue(comprobante.NotaCredito, byNumber(sold.Numero, sold.FechaEmision, buyer, 1))
		refusedFor(refund(sold.ID, 2), "detalles", "excede_factura")
		last := r.Issue(comprobante.NotaCredito, byNumber(sold.Numero, sold.FechaEmision, buyer, 1))
		if credited := first.Totales.ImporteTotal + last.Totales.ImporteTotal; credited != sold.Totales.ImporteTotal {
			t.Errorf("credited %s of %s", credited, sold.Totales.ImporteTotal)
		}

		// Another date, or a number that the SRI refused us, is another system's factura.
		r.Issue(comprobante.NotaCredito, byNumber(sold.Numero, sold.FechaEmision.AddDays(-30), buyer, 9))
		r.SRI.Script(simulator.Reception, simulator.Return("45"))
		r.Issue(comprobante.NotaCredito, byNumber(sellTwoPens(r).Numero, sold.FechaEmision, buyer, 9))
	})
}

func TestANoteIsNotResentOnceItsFacturaIsAnnulled(t *testing.T) {
	inDialect(t, wire.Golem, 99, func(t *testing.T, r rig) {
		sold := sellTwoPens(r)
		r.SRI.Script(simulator.Reception, simulator.Return("35"))
		note := r.Issue(comprobante.NotaCredito, refund(sold.ID, 1))
		r.SRI.Annul(sold.ClaveAcceso)
		r.Post("/v1/comprobantes/"+sold.ID+"/consultar", "").Want(http.StatusOK)
		for _, body := range []string{"", refund(sold.ID, 1)} {
			if problem := r.refused(t, r.Post("/v1/comprobantes/"+note.ID+"/reenviar", body), wire.Validation); problem.Errores[0].Codigo != "factura_no_valida" {
				t.Errorf("got %+v", problem)
			}
		}
	})
}
