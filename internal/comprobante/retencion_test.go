package comprobante_test

import (
	"fmt"
	"testing"

	c "github.com/unavez/unavez/internal/comprobante"
)

// retencion withholds on a factura of 1,000.00 plus IVA.
func retencion(withheld, members string) string {
	doc := with(`{"cod_sustento":1,"numero":"1-1-9","fecha_emision":"2026-02-20","impuestos":[{"tarifa_iva":15,"base_imponible":1000}],
		"retenciones":[`+with(`{"impuesto":"renta","codigo":312,"base_imponible":1000}`, withheld)+`]}`, members)
	return factura(`"detalles":null,"documentos_sustento":[` + doc + `]`)
}

func TestWithholdingRates(t *testing.T) {
	t.Parallel()
	var documents [][]byte
	for _, tc := range []struct{ withheld, members, want string }{
		{"", `"fecha_pago":"2026-02-27"`, "1 312 1000.00 1.75 17.50 []"},
		{"", `"fecha_pago":"2026-03-02"`, "1 312 1000.00 2 20.00 []"},
		{`"codigo":"303a"`, "", "1 303A 1000.00 5 50.00 []"},
		{`"codigo":310`, `"fecha_pago":"2026-07-31"`, "1 310 1000.00 1 10.00 []"},
		{`"codigo":310,"porcentaje":0`, "", "1 310 1000.00 0 0.00 []"},
		{`"porcentaje":1.75`, "", "1 312 1000.00 1.75 17.50 [porcentaje_inusual]"},
		{`"codigo":501,"porcentaje":25`, "", "1 501 1000.00 25 250.00 [codigo_no_catalogado]"},
		{`"impuesto":"IVA","codigo":3,"base_imponible":150`, "", "2 3 150.00 100 150.00 []"},
		{`"impuesto":"iva","codigo":null,"base_imponible":null,"porcentaje":70`, "", "2 2 150.00 70 105.00 []"},
		{`"impuesto":"isd","codigo":4580`, "", "6 4580 1000.00 5 50.00 []"},
		{`"impuesto":"isd","codigo":4580`, `"fecha_pago":"2024-03-31"`, "6 4580 1000.00 3.5 35.00 [fecha_inusual]"},
		{"", `"fecha_pago":"2028-01-02"`, "1 312 1000.00 2 20.00 [fecha_inusual]"},
		{`"base_imponible":100000`, "", "1 312 100000.00 2 2000.00 [base_inusual]"},
		{`"codigo":327,"porcentaje":12,"dividendos":{"impuesto_renta":250,"ejercicio_fiscal":2025}`, "", "1 327 1000.00 12 120.00 []"},
		{`"codigo":338,"porcentaje":1.5,"banano":{"cajas":125,"precio_caja":8}`, "", "1 338 1000.00 1.5 15.00 []"},
	} {
		got := issue(t, c.Retencion, retencion(tc.withheld, tc.members), context())
		r := got.doc.DocsSustento[0].Retenciones[0]
		var warnings []string
		for _, w := range got.Summary.Advertencias {
			warnings = append(warnings, w.Codigo)
		}
		same(t, tc.withheld+tc.members, fmt.Sprintln(r.Codigo, r.CodigoRetencion, r.BaseImponible, r.PorcentajeRetener, r.ValorRetenido, warnings), tc.want+"\n")
		documents = append(documents, got.xml)
	}
	checkXML(t, c.Retencion, documents...)
}

func TestNoPartOfTheIVAIsWithheldOnTwice(t *testing.T) {
	t.Parallel()
	both := func(goods, services string) string {
		return retencion("", `"retenciones":[{"impuesto":"iva",`+goods+`},{"impuesto":"iva",`+services+`}]`)
	}
	for _, body := range []string{both(`"porcentaje":30`, `"porcentaje":70`), both(`"porcentaje":30,"base_imponible":100`, `"porcentaje":70,"base_imponible":51`)} {
		contains(t, refused(t, c.Retencion, body, context(), "documentos_sustento[0].retenciones[1].base_imponible fuera_de_rango"), "150.00")
	}
	split := issue(t, c.Retencion, both(`"porcentaje":30,"base_imponible":100`, `"porcentaje":70,"base_imponible":50`), context())
	same(t, "withheld", split.Summary.Totales.ImporteTotal.String(), "65.00")
}

func TestRetencionFaults(t *testing.T) {
	t.Parallel()
	iva := `"impuesto":"iva","base_imponible":150,`
	for _, tc := range []struct{ withheld, members, fault, says string }{
		{`"codigo":310`, "", "retenciones[0].porcentaje requerido", "0% o 1%"},
		{`"codigo":999`, "", "retenciones[0].porcentaje requerido", "catálogo"},
		{`"codigo":null`, "", "retenciones[0].codigo requerido", "obligatorio"},
		{`"base_imponible":null`, "", "retenciones[0].base_imponible requerido", "obligatorio"},
		{`"porcentaje":0.02`, "", "retenciones[0].porcentaje valor_invalido", "fracción"},
		{`"codigo":501,"porcentaje":12.25`, "", "retenciones[0].porcentaje demasiados_decimales", "3 cifras"},
		{`"impuesto":"ice"`, "", "retenciones[0].impuesto valor_invalido", "renta, iva, isd"},
		{iva + `"codigo":725`, "", "retenciones[0].codigo valor_invalido", "1 (30%)"},
		{iva + `"codigo":1,"porcentaje":70`, "", "retenciones[0].porcentaje campos_incompatibles", "30%"},
		{`"impuesto":"iva","codigo":1`, "", "retenciones[0].base_imponible fuera_de_rango", "150.00"},
		{`"dividendos":{"impuesto_renta":1,"ejercicio_fiscal":25}`, "", "retenciones[0].dividendos.ejercicio_fiscal fuera_de_rango", "año"},
		{"", `"cod_sustento":77`, "cod_sustento valor_invalido", "01, 02"},
		{"", `"tipo_documento":41`, "tipo_documento valor_invalido", "reembolso"},
		{"", `"autorizacion":"123"`, "autorizacion formato_invalido", "10 a 49"},
		{"", `"fecha_emision":"2027-01-03"`, "fecha_emision fecha_invalida", "posterior"},
		{"", `"importe_total":1000`, "importe_total total_no_coincide", "1150.00"},
		{"", `"pagos":[{"total":2000}]`, "pagos total_no_coincide", "1150.00"},
	} {
		contains(t, refused(t, c.Retencion, retencion(tc.withheld, tc.members), context(), "documentos_sustento[0]."+tc.fault), tc.says)
	}
	refused(t, c.Retencion, with(retencion("", ""), `"periodo_fiscal":"02/2027"`), context(), "periodo_fiscal fecha_invalida")
}

func TestRetencionAbroad(t *testing.T) {
	t.Parallel()
	body := with(retencion(`"codigo":501,"porcentaje":25`, `"pago_exterior":{"pais":110}`), `"tipo_sujeto":"Persona Natural","periodo_fiscal":"2026-12","parte_relacionada":true`)
	got := issue(t, c.Retencion, with(body, `"tipo_identificacion":"08"`), context())
	contains(t, got.xml, "<tipoSujetoRetenido>01</tipoSujetoRetenido><parteRel>SI<", "<periodoFiscal>12/2026<", "<numDocSustento>001001000000009<",
		"<pagoLocExt>02</pagoLocExt><tipoRegi>01</tipoRegi><paisEfecPago>110</paisEfecPago><aplicConvDobTrib>NO</aplicConvDobTrib><pagExtSujRetNorLeg>SI<")
	same(t, "tipoSujetoRetenido for a RUC", issue(t, c.Retencion, body, context()).doc.Retencion.TipoSujetoRetenido, "")
	checkXML(t, c.Retencion, got.xml)
}

func TestLongSpecialTaxpayerNumberInARetencion(t *testing.T) {
	t.Parallel()
	ctx := context()
	ctx.Emisor.ContribuyenteEspecial = "00005368"
	contains(t, issue(t, c.Retencion, retencion("", ""), ctx).xml, "<contribuyenteEspecial>05368<")
	ctx.Emisor.ContribuyenteEspecial = "1234567"
	got := issue(t, c.Retencion, retencion("", ""), ctx)
	contains(t, got.xml, `nombre="Contribuyente Especial">1234567<`)
	checkXML(t, c.Retencion, got.xml)
}
