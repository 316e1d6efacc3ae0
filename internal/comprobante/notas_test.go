package comprobante_test

import (
	"fmt"
	"reflect"
	"testing"

	c "github.com/unavez/unavez/internal/comprobante"
)

// sold issues a factura and returns the context in which its notes are built.
func sold(t failer, body string) c.Context {
	t.Helper()
	ctx := context()
	f := issue(t, c.Factura, body, ctx)
	ctx.Original = &c.Original{XML: f.xml, Summary: f.Summary, Authorized: true}
	return ctx
}

func note(members string) string {
	return with(`{"factura_id":"cmp_1","motivo":"Devolución"}`, members)
}

func credit(t failer, ctx c.Context, members string) issued {
	t.Helper()
	n := issue(t, c.NotaCredito, note(members), ctx)
	if err := ctx.Original.Admits(n.Summary); err != nil {
		t.Fatalf("built, yet not admitted: %v", err)
	}
	ctx.Original.Notes = append(ctx.Original.Notes, n.Summary)
	return n
}

func TestPartialNotesAddUpToTheFactura(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		price, members string
		want           []string
	}{
		{"1.10", "", []string{"1.27", "1.26"}},
		{"10", included, []string{"10.00", "10.00"}},
		{"0.10", "", []string{"0.12", "0.12", "0.11", "0.12", "0.11", "0.12", "0.11", "0.12", "0.11", "0.11"}},
	} {
		ctx := sold(t, factura(tc.members, detalles(fmt.Sprintf(`"cantidad":%d,"precio_unitario":%s`, len(tc.want), tc.price))))
		var together c.Amount
		for _, want := range tc.want {
			n := credit(t, ctx, detalles(`"precio_unitario":`+tc.price))
			same(t, "a note of "+tc.price, n.doc.NotaCredito.ValorModificacion, want)
			same(t, "its line's IVA", n.doc.Detalles[0].Impuestos[0].Valor, n.Summary.Totales.IVA.String())
			together += n.Summary.Totales.ImporteTotal
		}
		same(t, "together", together, ctx.Original.Summary.Totales.ImporteTotal)
		refused(t, c.NotaCredito, note(detalles(`"precio_unitario":0.01`)), ctx, "detalles excede_factura")
	}
}

func TestWholeNoteCopiesTheFactura(t *testing.T) {
	t.Parallel()
	ctx := sold(t, factura(`"email":"a@example.com","propina":1`, included,
		detalles(`"codigo_principal":"A","unidad_medida":"kg","descuento":1,"detalles_adicionales":{"Lote":"7"}`, `"ice":{"codigo":3610,"tarifa":20},"irbpnr":{}`)))
	n := credit(t, ctx, "")
	same(t, "total", n.doc.NotaCredito.ValorModificacion, "19.00")
	same(t, "buyer", n.Summary.RazonSocial+" "+n.Summary.Email, "ACME S.A. a@example.com")
	same(t, "advertencias", fmt.Sprint(codes(n.Summary.Advertencias)), "[factura_id propina_no_acreditada]")
	if !reflect.DeepEqual(n.Summary.Impuestos, ctx.Original.Summary.Impuestos) {
		t.Errorf("taxes = %v", n.Summary.Impuestos)
	}
	contains(t, n.xml, "<numDocModificado>001-001-000000481<", "<fechaEmisionDocSustento>02/01/2027<", "<codigoInterno>A<", `nombre="Lote"`)
	refused(t, c.NotaCredito, note(""), ctx, "detalles excede_factura", "detalles excede_factura", "detalles excede_factura")
	checkXML(t, c.NotaCredito, n.xml)
}

func TestRejectedNoteMustStillFit(t *testing.T) {
	t.Parallel()
	ctx := sold(t, factura())
	rejected := issue(t, c.NotaCredito, note(""), ctx)
	credit(t, ctx, detalles(`"precio_unitario":1`))
	contains(t, fmt.Sprint(ctx.Original.Admits(rejected.Summary)), "le quedan 9.00 y 1.35")
}

func TestNoteFaults(t *testing.T) {
	t.Parallel()
	ctx := sold(t, factura())
	for members, fault := range map[string]string{
		`"detalles":[]`:                     "detalles requerido",
		`"detalles":"todo"`:                 "detalles tipo_invalido",
		detalles(`"tarifa_iva":0`):          "detalles excede_factura",
		detalles(`"precio_unitario":10.01`): "detalles excede_factura",
		`"identificacion":"1799999991001"`:  "identificacion campos_incompatibles",
		`"fecha_emision":"2027-01-01"`:      "factura_id fecha_invalida",
		`"importe_total":10`:                "importe_total total_no_coincide",
		`"factura_id":null,` + detalles(""): "factura_id requerido",
		`"documento_modificado":{"numero":"1-1-1","fecha_emision":"2027-01-01"}`: "documento_modificado campos_incompatibles",
	} {
		refused(t, c.NotaCredito, note(members), ctx, fault)
	}
	refused(t, c.NotaCredito, note(""), context(), "factura_id factura_no_valida")
	ctx.Original.Authorized = false
	contains(t, refused(t, c.NotaCredito, note(""), ctx, "factura_id factura_no_valida"), "no está autorizada")
	ctx.Original.XML = issue(t, c.NotaDebito, example(t, c.NotaDebito), context()).xml
	contains(t, refused(t, c.NotaCredito, note(""), ctx, "factura_id factura_no_valida"), "no es una factura")
	refused(t, c.NotaCredito, note(""), sold(t, factura(`"tipo_identificacion":"07","identificacion":null`)), "factura_id consumidor_final")
}

func TestOnlyAFacturaGoesToConsumidorFinal(t *testing.T) {
	t.Parallel()
	for _, tipo := range c.Tipos[1:] {
		refused(t, tipo, with(example(t, tipo), `"tipo_identificacion":"07","identificacion":null`), context(), "tipo_identificacion consumidor_final")
	}
}

func TestNotesUseTheIVAOfTheModifiedDocument(t *testing.T) {
	t.Parallel()
	old := `"documento_modificado":{"numero":"1-1-7","fecha_emision":"31/03/2024"},`
	creditNote, debitNote := example(t, c.NotaCredito), example(t, c.NotaDebito)
	contains(t, issue(t, c.NotaCredito, with(creditNote, old+detalles(`"tarifa_iva":12`)), context()).xml, "<codigoPorcentaje>2<", "<valor>1.20<")
	refused(t, c.NotaCredito, with(creditNote, old+detalles("")), context(), "detalles[0].tarifa_iva tarifa_no_vigente")
	charge := old + `"motivos":[{"razon":"Flete","valor":10,"tarifa_iva":%d}]`
	contains(t, issue(t, c.NotaDebito, with(debitNote, fmt.Sprintf(charge, 12)), context()).xml, "<valorTotal>11.20<")
	refused(t, c.NotaDebito, with(debitNote, fmt.Sprintf(charge, 15)), context(), "motivos[0].tarifa_iva tarifa_no_vigente")
	refused(t, c.NotaDebito, with(debitNote, `"documento_modificado":{"numero":"17","fecha_emision":"2027-01-03"}`), context(),
		"documento_modificado.numero formato_invalido", "documento_modificado.fecha_emision fecha_invalida")
}
