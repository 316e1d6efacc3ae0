package comprobante_test

import (
	"fmt"
	"math/big"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	c "github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/testkit/property"
	"github.com/unavez/unavez/internal/xades/xadestest"
)

type object = map[string]any

// random draws the parts of valid bodies.
type random struct{ *rapid.T }

func (r random) between(least, most int) int { return rapid.IntRange(least, most).Draw(r.T, "n") }

func (r random) oneOf(values ...any) any { return values[r.between(0, len(values)-1)] }

func (r random) maybe(value any) any { return r.oneOf(nil, value) }

// decimal is least to most units of the last of so many places.
func (r random) decimal(least, most, places int) string {
	return new(big.Rat).Mul(big.NewRat(int64(r.between(least, most)), 1), rat(fmt.Sprint("1e-", places))).FloatString(places)
}

// text is any Unicode, with what troubles XML mixed in. Cleaning can make one
// character into six UTF-16 units.
func (r random) text(most int) string {
	troubling := rapid.RuneFrom([]rune("&<>\"' \t\r\n]\x00\ufffe\u0301ñ\u2028😀"))
	return "x" + rapid.StringOfN(rapid.OneOf(troubling, rapid.Rune()), 0, most/6-1, -1).Draw(r.T, "text")
}

func (r random) list(most int, item func() object) []object {
	items := make([]object, r.between(1, most))
	for i := range items {
		items[i] = item()
	}
	return items
}

func (r random) pairs(most int) object {
	pairs := object{}
	for range r.between(0, most) {
		pairs[r.text(300)] = r.text(300)
	}
	return pairs
}

func (r random) tarifa() any { return r.oneOf(15, 15, 5, 0, "exento", "no_objeto") }

func (r random) item() object {
	return object{
		"codigo_principal": r.maybe(r.text(25)), "codigo_auxiliar": r.maybe(r.text(25)), "descripcion": r.text(300),
		"cantidad": r.oneOf(r.between(1, 30), r.decimal(1_000_000, 99_000_000_000, 6)), "detalles_adicionales": r.pairs(3),
	}
}

func (r random) lines(otherTaxes bool) []object {
	return r.list(12, func() object {
		line := r.item()
		line["tarifa_iva"], line["unidad_medida"] = r.tarifa(), r.maybe(r.text(50))
		if otherTaxes && r.between(0, 3) == 0 {
			line["precio_unitario"] = r.decimal(500, 99_999, 2)
			line["irbpnr"] = r.maybe(object{"botellas": r.between(1, 24)})
			line["ice"] = r.oneOf(nil, object{"codigo": 3610, "tarifa": 20}, object{"codigo": 3023, "tarifa": r.decimal(0, 1500, 1)},
				object{"codigo": 3031, "valor": r.decimal(0, 100, 2)}, object{"codigo": 3073, "tarifa": 5, "base_imponible": r.decimal(0, 2000, 2)})
			return line
		}
		line["precio_unitario"] = r.oneOf(r.decimal(0, 9_999, 2), r.decimal(0, 999_999_999, 6))
		line["descuento_porcentaje"] = r.maybe(r.decimal(0, 10_000, 2))
		return line
	})
}

func (r random) pagos() any {
	return r.maybe([]object{{"forma_pago": r.oneOf(1, 15, 19, 21), "plazo": r.maybe(r.between(0, 90))}, {"total": 0}})
}

func (r random) document() object {
	return object{"numero": fmt.Sprintf("%d-%d-%d", r.between(1, 999), r.between(1, 999), r.between(1, 999_999_999)), "fecha_emision": today.AddDays(-r.between(7, 250))}
}

func (r random) sustento() object {
	doc := r.document()
	doc["cod_sustento"], doc["autorizacion"], doc["fecha_registro"], doc["pagos"] = r.between(0, 15), r.maybe("0123456789"), r.maybe(today), r.pagos()
	doc["pago_exterior"] = r.maybe(object{"pais": r.between(1, 999), "tipo_regimen": r.between(1, 3), "aplica_convenio": r.oneOf(true, false)})
	doc["impuestos"] = r.list(3, func() object { return object{"tarifa_iva": r.tarifa(), "base_imponible": r.decimal(0, 99_999_999, 2)} })
	var ivaBase any // the first takes all of it
	doc["retenciones"] = r.list(3, func() object {
		defer func() { ivaBase = 0 }()
		base := r.decimal(0, 99_999_999, 2)
		return r.oneOf(
			object{"impuesto": "renta", "codigo": r.oneOf(303, "303A", 312, "312C", 332, 336, 3440), "base_imponible": base},
			object{"impuesto": "renta", "codigo": 501, "porcentaje": r.decimal(0, 370, 1), "base_imponible": base},
			object{"impuesto": "iva", "codigo": r.oneOf(1, 2, 3, 7, 8, 9, 10, 11), "base_imponible": ivaBase},
			object{"impuesto": "isd", "codigo": r.oneOf(4580, 4586), "base_imponible": base},
		).(object)
	})
	return doc
}

func (r random) destinatario() object {
	return object{
		"identificacion": "0960000016", "razon_social": r.text(300), "direccion": r.text(300), "motivo": r.text(300),
		"ruta": r.maybe(r.text(300)), "establecimiento_destino": r.maybe(r.between(1, 999)), "documento_aduanero": r.maybe(r.text(20)),
		"documento_sustento": r.maybe(r.document()), "detalles": r.list(4, r.item),
	}
}

func (r random) body(tipo c.Tipo) string {
	party := r.oneOf([]string{"04", "1799999991001"}, []string{"05", "0960000016"}, []string{"06", "AB<1>"}, []string{"08", "X-99"}).([]string)
	b := object{
		"tipo_identificacion": party[0], "identificacion": party[1], "razon_social": r.text(300), "direccion": r.maybe(r.text(300)),
		"email": r.maybe("o'brien&co@example.com"), "telefono": r.maybe(r.text(300)), "info_adicional": r.pairs(12),
		"establecimiento": r.maybe(r.between(1, 999)), "fecha_emision": today.AddDays(-r.between(0, 7)),
	}
	if tipo != c.Retencion && tipo != c.GuiaRemision {
		b["precios_incluyen_iva"] = r.oneOf(true, false)
	}
	switch tipo {
	case c.Factura:
		b["detalles"], b["pagos"], b["placa"], b["guia_remision"] = r.lines(true), r.pagos(), r.maybe("pbc-123"), r.maybe("1-1-1")
	case c.LiquidacionCompra:
		b["detalles"], b["pagos"] = r.lines(false), r.pagos()
	case c.NotaCredito:
		b["detalles"], b["motivo"], b["documento_modificado"] = r.lines(true), r.text(300), r.document()
	case c.NotaDebito:
		b["documento_modificado"], b["pagos"] = r.document(), r.pagos()
		b["motivos"] = r.list(5, func() object {
			return object{"razon": r.text(300), "valor": r.decimal(1, 999_999, 2), "tarifa_iva": r.tarifa()}
		})
	case c.Retencion:
		b["documentos_sustento"], b["parte_relacionada"] = r.list(3, r.sustento), r.oneOf(true, false)
	case c.GuiaRemision:
		b["placa"], b["direccion_partida"], b["destinatarios"] = "PBC1234", r.text(300), r.list(3, r.destinatario)
	}
	return marshal(b)
}

func marshal(v any) string {
	text, err := json.Marshal(v, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return string(text)
}

func (r random) context() c.Context {
	ctx := context()
	pick := func(values ...any) string { return r.oneOf(append(values, "")...).(string) }
	emisor, err := c.Emisor{
		RUC: ctx.Emisor.RUC, RazonSocial: r.text(300), NombreComercial: pick(r.text(300)), DirMatriz: r.text(300),
		Direcciones: map[string]string{"1": r.text(300)}, ObligadoContabilidad: pick("si", "no"), FormaPago: pick("1"),
		ContribuyenteEspecial: pick("12", "5368", "1234567890ABC"), AgenteRetencion: pick("00000001"), Rimpe: pick("emprendedor"),
		GranContribuyente: pick("NAC-GCFOIOC21-00000868-E"), RUCProveedor: pick("0999999994001"),
	}.Clean()
	if err != nil {
		r.Fatal(err)
	}
	ctx.Emisor = emisor
	return ctx
}

func TestRandomDocumentsPassSchemaSumsAndXmlsec(t *testing.T) {
	t.Parallel()
	const signedSample = 3
	signer := xadestest.Signer(t, context().Emisor.RUC)
	for _, tipo := range c.Tipos {
		t.Run(string(tipo), func(t *testing.T) {
			t.Parallel()
			var documents [][]byte
			property.Check(t, func(t *rapid.T) {
				documents = append(documents, issue(t, tipo, random{t}.body(tipo), random{t}.context()).xml)
			})
			checkXML(t, tipo, documents...)
			for _, xml := range documents[:min(signedSample, len(documents))] {
				signed, err := signer.Sign(xml, time.Now(), 1)
				if err != nil {
					t.Fatal(err)
				}
				xadestest.CheckWithXmlsec(t, signed)
			}
		})
	}
}

func TestIncludedPricesTotalWhatWasPaid(t *testing.T) {
	t.Parallel()
	property.Check(t, func(t *rapid.T) {
		lines, paid := random{t}.lines(true), sum()
		for _, l := range lines {
			gross := times(fmt.Sprint(l["cantidad"]), l["precio_unitario"].(string))
			// FloatString rounds half up.
			paid.Add(paid, rat(gross.FloatString(2)))
			if off, ok := l["descuento_porcentaje"].(string); ok {
				paid.Sub(paid, rat(percent(gross.FloatString(12), off).FloatString(2)))
			}
		}
		got := issue(t, c.Factura, factura(included, `"detalles":`+marshal(lines)), context())
		same(t, "total", got.doc.Factura.ImporteTotal, paid.FloatString(2))
	})
}

func TestRefundsInAnyPartsAddUpToTheFactura(t *testing.T) {
	t.Parallel()
	property.Check(t, func(t *rapid.T) {
		r := random{t}
		parts := r.list(25, func() object {
			return object{"descripcion": "x", "cantidad": r.between(1, 3), "precio_unitario": r.oneOf("1.10", "1", r.decimal(1, 5000, 2)), "tarifa_iva": r.oneOf(15, 15, 15, 5, 0)}
		})
		ctx := sold(t, factura(r.oneOf("", included).(string), `"detalles":`+marshal(parts)))
		var subtotal, iva c.Amount
		for len(parts) > 0 {
			n := r.between(1, min(3, len(parts)))
			totals := credit(t, ctx, `"detalles":`+marshal(parts[:n])).Summary.Totales
			subtotal, iva, parts = subtotal+totals.Subtotal, iva+totals.IVA, parts[n:]
		}
		same(t, "base", subtotal, ctx.Original.Summary.Totales.Subtotal)
		same(t, "IVA", iva, ctx.Original.Summary.Totales.IVA)
	})
}
