package comprobante_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	c "github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/jsontree"
)

const included = `"precios_incluyen_iva":true`

func TestTotals(t *testing.T) {
	t.Parallel()
	dime := `"precio_unitario":0.10`
	var documents [][]byte
	for _, tc := range []struct{ name, body, want string }{
		// subtotal, descuento, IVA, ICE, IRBPNR, propina, total
		{"one licence", factura(detalles(`"codigo_principal":"LIC-1","descripcion":"Licencia","precio_unitario":75.0`)), "75.00 0.00 11.25 0.00 0.00 0.00 86.25"},
		{"percentage discount", factura(detalles(`"cantidad":3,"precio_unitario":7.77,"descuento_porcentaje":12.5`)), "20.40 2.91 3.06 0.00 0.00 0.00 23.46"},
		{"percentage of the unrounded gross", factura(detalles(`"precio_unitario":0.005,"descuento_porcentaje":50`)), "0.01 0.00 0.00 0.00 0.00 0.00 0.01"},
		{"half a cent goes up", factura(detalles(`"precio_unitario":1.005,"tarifa_iva":0`)), "1.01 0.00 0.00 0.00 0.00 0.00 1.01"},
		{"IVA from the summed base", factura(detalles(dime, dime, dime, dime)), "0.40 0.00 0.06 0.00 0.00 0.00 0.46"},
		{"gift", factura(detalles(`"descuento_porcentaje":100`)), "0.00 10.00 0.00 0.00 0.00 0.00 0.00"},
		{"every rate", factura(detalles("", `"tarifa_iva":5`, `"tarifa_iva":0`, `"tarifa_iva":"exento"`, `"tarifa_iva":"no_objeto"`)), "50.00 0.00 2.00 0.00 0.00 0.00 52.00"},
		{"IVA included", factura(included), "8.70 0.00 1.30 0.00 0.00 0.00 10.00"},
		{"IVA included in three lines", factura(included, detalles("", "", "")), "26.09 0.00 3.91 0.00 0.00 0.00 30.00"},
		{"IVA included in a discount", factura(included, detalles(`"precio_unitario":115,"descuento":11.5`)), "90.00 10.00 13.50 0.00 0.00 0.00 103.50"},
		{"IVA included in many units", factura(included, detalles(`"cantidad":1000000,"precio_unitario":0.01`)), "8695.65 0.35 1304.35 0.00 0.00 0.00 10000.00"},
		{"ICE by percentage", factura(detalles(`"ice":{"codigo":3610,"tarifa":20}`)), "10.00 0.00 1.80 2.00 0.00 0.00 13.80"},
		{"ICE on its own base", factura(detalles(`"ice":{"codigo":3610,"tarifa":20,"base_imponible":25}`)), "10.00 0.00 2.25 5.00 0.00 0.00 17.25"},
		{"ICE from the summed base", factura(detalles(slices.Repeat([]string{dime + `,"ice":{"codigo":3093,"tarifa":15}`}, 4)...)), "0.40 0.00 0.07 0.06 0.00 0.00 0.53"},
		{"ICE and IRBPNR", factura(detalles(`"cantidad":12,"precio_unitario":1,"ice":{"codigo":"3053","valor":2},"irbpnr":{}`)), "12.00 0.00 2.10 2.00 0.24 0.00 16.34"},
		{"every tax included", factura(included, detalles(`"precio_unitario":13.92,"ice":{"codigo":3101,"tarifa":20},"irbpnr":{"botellas":6}`)), "10.00 0.00 1.80 2.00 0.12 0.00 13.92"},
		{"propina", factura(`"propina":1,"importe_total":12.5`), "10.00 0.00 1.50 0.00 0.00 1.00 12.50"},
		{"the largest amount", factura(detalles(`"precio_unitario":999999999999.99,"tarifa_iva":0`)), "999999999999.99 0.00 0.00 0.00 0.00 0.00 999999999999.99"},
	} {
		got := issue(t, c.Factura, tc.body, context())
		same(t, tc.name, fmt.Sprint(got.Summary.Totales), "{"+tc.want+"}")
		documents = append(documents, got.xml)
	}
	checkXML(t, c.Factura, documents...)
}

func TestIncludedBaseIsSpreadByLargestRemainder(t *testing.T) {
	t.Parallel()
	got := issue(t, c.Factura, factura(included, detalles(`"precio_unitario":1`, `"cantidad":3,"precio_unitario":1.5`, "")), context())
	var lines []string
	for _, d := range got.doc.Detalles {
		lines = append(lines, d.PrecioUnitario+" "+d.PrecioTotalSinImpuesto+" "+d.Impuestos[0].Valor)
	}
	same(t, "lines", strings.Join(lines, ", "), "0.87 0.87 0.13, 1.303333 3.91 0.59, 8.70 8.70 1.30")
}

func TestSummaryAsJSON(t *testing.T) {
	t.Parallel()
	summary := issue(t, c.Factura, factura(`"referencia":"PED-1"`), context()).Summary
	totals, _ := json.Marshal(summary.Totales)
	same(t, "totales", string(totals), `{"subtotal":"10.00","descuento":"0.00","iva":"1.50","ice":"0.00","propina":"0.00","importe_total":"11.50"}`)
	stored, _ := json.Marshal(summary)
	var back c.Summary
	if err := json.Unmarshal(stored, &back); err != nil || !reflect.DeepEqual(back, summary) {
		t.Fatalf("%s reads back as %+v, %v", stored, back, err)
	}
}

func TestDefaultDateIsEcuadors(t *testing.T) {
	t.Parallel()
	ctx := context()
	ctx.Today = c.Today(time.Date(2027, 1, 3, 1, 30, 0, 0, time.UTC))
	contains(t, issue(t, c.Factura, factura(), ctx).xml, "<fechaEmision>02/01/2027<", "<claveAcceso>02012027")
}

func TestBackdatingWarns(t *testing.T) {
	t.Parallel()
	got := issue(t, c.Factura, factura(`"fecha_emision":"26/12/2026"`), context())
	same(t, "date", got.Fecha, "2026-12-26")
	same(t, "advertencias", fmt.Sprint(codes(got.Summary.Advertencias)), "[fecha_emision fecha_anterior]")
}

func TestSeriesDefaults(t *testing.T) {
	t.Parallel()
	ctx := context()
	ctx.Series = c.Series{Establecimiento: "002", PuntoEmision: "003"}
	same(t, "the key's", issue(t, c.Factura, factura(), ctx).doc.Numero(), "002-003-000000481")
	got := issue(t, c.Factura, factura(`"establecimiento":1`), ctx)
	same(t, "the body's", got.Series.String(), "001-003")
	same(t, "address", got.doc.Factura.DirEstablecimiento, "Calle Larga 7-45, Cuenca")
}

func TestCorrectionKeepsDateAndSeries(t *testing.T) {
	t.Parallel()
	ctx := context()
	ctx.Fixed = &c.Clave{Fecha: "2026-11-01", Series: c.Series{Establecimiento: "002", PuntoEmision: "003"}}
	for _, members := range []string{"", `"fecha_emision":"01/11/2026","establecimiento":2`} {
		got := issue(t, c.Factura, factura(members), ctx)
		same(t, "date and series", string(got.Fecha)+" "+got.Series.String(), "2026-11-01 002-003")
	}
	refused(t, c.Factura, factura(`"fecha_emision":"2027-01-02","punto_emision":1`), ctx, "fecha_emision no_modificable", "punto_emision no_modificable")
}

func TestBuildIsRepeatable(t *testing.T) {
	t.Parallel()
	for _, tipo := range c.Tipos {
		tree, _ := jsontree.Parse([]byte(with(example(t, tipo), `"reemplaza_a":" cmp_1 "`)))
		request := c.Parse(tipo, tree)
		tomorrow := context()
		tomorrow.Today = today.AddDays(1)
		first, _ := request.Build(context())
		second, _ := request.Build(tomorrow)
		third, _ := request.Build(context())
		if second.Fecha != "2027-01-03" || !reflect.DeepEqual(first, third) {
			t.Errorf("%s depends on earlier builds", tipo)
		}
		same(t, "reemplaza_a and factura_id", request.ReemplazaA()+request.FacturaID(), "cmp_1")
	}
}

func TestBuyers(t *testing.T) {
	t.Parallel()
	for _, members := range []string{
		`"identificacion":"1799999991001"`, `"identificacion":"0960000016001"`, `"identificacion":"1793213150001"`,
		`"tipo_identificacion":"05","identificacion":"0960000016"`,
		`"tipo_identificacion":"05","identificacion":"0960000017","omitir_digito_verificador":true`,
		`"tipo_identificacion":"06","identificacion":"XB123456"`, `"tipo_identificacion":"08","identificacion":"900123456"`,
	} {
		got := issue(t, c.Factura, factura(members), context())
		contains(t, members, `"`+got.doc.Factura.Identificacion+`"`)
	}
	final := `"tipo_identificacion":"07","identificacion":null,"razon_social":null`
	got := issue(t, c.Factura, factura(final, included, detalles(`"precio_unitario":50`)), context())
	same(t, "buyer", got.Summary.Identificacion+" "+got.Summary.RazonSocial, "9999999999999 CONSUMIDOR FINAL")
	contains(t, refused(t, c.Factura, factura(final, included, detalles(`"precio_unitario":50.01`)), context(), "tipo_identificacion consumidor_final"), "50.01")
}

func TestPayments(t *testing.T) {
	t.Parallel()
	ctx := context()
	pagos := func(members string) string {
		return fmt.Sprint(issue(t, c.Factura, factura(members), ctx).doc.Factura.Pagos)
	}
	same(t, "in pruebas", pagos(""), "[{20 11.50  }]")
	same(t, "split", pagos(`"pagos":[{"forma_pago":19,"plazo":3,"unidad_tiempo":"Meses"},{"forma_pago":1,"total":5,"plazo":30}]`), "[{19 6.50 3 meses} {01 5.00 30 dias}]")
	ctx.Ambiente = c.Produccion
	refused(t, c.Factura, factura(), ctx, "pagos requerido")
	ctx.Emisor.FormaPago = "01"
	same(t, "the company's", pagos(""), "[{01 11.50  }]")
}

func fields(n int) string {
	var members []string
	for i := range n {
		members = append(members, fmt.Sprintf(`"c%d":%d`, i, i))
	}
	return `"info_adicional":{` + strings.Join(members, ",") + "}"
}

func TestLegendsAndContactShareFifteenFields(t *testing.T) {
	t.Parallel()
	ctx := context()
	e := &ctx.Emisor
	e.GranContribuyente, e.RUCProveedor, e.AgenteRetencion, e.ContribuyenteEspecial, e.Rimpe = "NAC-1", "0999999994001", "1", "5368", "emprendedor"
	contact := `"email":"a@example.com","telefono":"022000000"`
	got := issue(t, c.Factura, factura(contact, fields(12)), ctx)
	same(t, "last fields", fmt.Sprint(got.doc.InfoAdicional[12:]), "[{Gran Contribuyente NAC-1} {RUC Proveedor 0999999994001} {Email a@example.com}]")
	contains(t, got.xml, "<agenteRetencion>1<", "<contribuyenteEspecial>5368<", ">CONTRIBUYENTE RÉGIMEN RIMPE<")

	full := issue(t, c.Factura, factura(contact, fields(13)), ctx)
	same(t, "e-mail without room", full.Summary.Email, "a@example.com")
	refused(t, c.Factura, factura(fields(14)), ctx, "info_adicional demasiados_elementos")
	refused(t, c.Factura, factura(`"info_adicional":{"RUC Proveedor":"1"}`), ctx, "info_adicional.RUC Proveedor campos_incompatibles")
	own := issue(t, c.Factura, factura(`"info_adicional":{"ruc proveedor":"0999999994001"}`), ctx)
	same(t, "a legend sent by the client", fmt.Sprint(own.doc.InfoAdicional), "[{RUC Proveedor 0999999994001} {Gran Contribuyente NAC-1}]")

	// The published schema predates this legend, which the ficha requires.
	e.Rimpe = "negocio-popular"
	contains(t, issue(t, c.Factura, factura(), ctx).xml, ">CONTRIBUYENTE NEGOCIO POPULAR - RÉGIMEN RIMPE<")
	checkXML(t, c.Factura, got.xml, full.xml)
}

func longFactura(lines int, members string) string {
	all := make([]string, lines)
	for i := range all {
		all[i] = fmt.Sprintf(`"codigo_principal":"SKU-%05d","descripcion":"Artículo de ferretería número %d, caja de doce","cantidad":%d,"precio_unitario":%d.%02d`, i, i, 1+i%7, 1+i%90, i%100)
	}
	return factura(detalles(all...), members)
}

func TestSizeLimit(t *testing.T) {
	t.Parallel()
	refused(t, c.Factura, longFactura(800, ""), context(), " comprobante_demasiado_grande")
	checkXML(t, c.Factura, issue(t, c.Factura, longFactura(500, ""), context()).xml)
}
