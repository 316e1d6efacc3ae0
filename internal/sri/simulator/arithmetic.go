package simulator

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/unavez/unavez/internal/sri"
)

const (
	iva = "2"
	ice = "3"
	// maxDifferences keeps the message short when every line is wrong.
	maxDifferences = 20
)

// cent is the tolerance: the SRI publishes none, and has authorised documents
// that are a cent off.
var cent = decimal.New(1, -2)

// ivaRates has the codes of the ficha técnica, table 17, whose rate is fixed.
var ivaRates = map[string]int64{"0": 0, "2": 12, "3": 14, "4": 15, "5": 5, "6": 0, "7": 0, "10": 13}

// audit collects differences, as the SRI's code 52 lists them all.
type audit struct{ differences []string }

func (a *audit) note(format string, args ...any) {
	if len(a.differences) < maxDifferences {
		a.differences = append(a.differences, fmt.Sprintf(format, args...))
	}
}

func (a *audit) expect(declared amount, computed decimal.Decimal, format string, args ...any) {
	if !near(declared, computed) {
		a.note("%s es %s y el valor calculado es %s.", fmt.Sprintf(format, args...), declared, computed)
	}
}

func near(declared amount, computed decimal.Decimal) bool {
	return declared.Sub(computed).Abs().LessThanOrEqual(cent)
}

func percent(base amount, rate decimal.Decimal) decimal.Decimal { return base.Mul(rate).Shift(-2) }

func sum(amounts ...amount) (total decimal.Decimal) {
	for _, a := range amounts {
		total = total.Add(a.Decimal)
	}
	return total
}

// checkArithmetic follows the ficha técnica, sections 9.16 and 9.17.
func (d *document) checkArithmetic() *sri.Message {
	var a audit
	switch h := d.header(); d.XMLName.Local {
	case "guiaRemision": // it has no amounts
	case "comprobanteRetencion":
		a.retencion(h, d.Sustentos)
	case "notaDebito":
		a.expect(h.Subtotal, sum(d.Motivos...), "totalSinImpuestos")
		a.taxes("La nota", h.Subtotal, h.DebitTaxes, false)
		a.total(d, h.DebitTaxes)
	default:
		a.lines(h, d.Lines)
		a.taxTotals(h.Totals, d.Lines)
		a.total(d, h.Totals)
	}
	if len(a.differences) == 0 {
		return nil
	}
	return problem("52", "%s", strings.Join(a.differences, "\n"))
}

func (a *audit) lines(h *header, lines []line) {
	var subtotal, discount decimal.Decimal
	for i, l := range lines {
		where := fmt.Sprintf("Detalle %d", i+1)
		a.expect(l.Net, l.Cantidad.Mul(l.Precio.Decimal).Sub(l.Descuento.Decimal), "%s: precioTotalSinImpuesto", where)
		a.taxes(where, l.Net, l.Taxes, true)
		subtotal, discount = subtotal.Add(l.Net.Decimal), discount.Add(l.Descuento.Decimal)
	}
	a.expect(h.Subtotal, subtotal, "totalSinImpuestos")
	if h.Descuento != nil {
		for _, t := range h.Totals {
			discount = discount.Add(t.Descuento.Decimal)
		}
		a.expect(*h.Descuento, discount, "totalDescuento")
	}
}

// taxes checks the IVA on a net amount, whose base includes ICE but not IRBPNR.
// Those two may be charged by the unit, so only their sums can be checked.
func (a *audit) taxes(where string, net amount, taxes []tax, optional bool) {
	taxable, taxed, found := net.Decimal, decimal.Zero, false
	for _, t := range taxes {
		switch t.Codigo {
		case ice:
			taxable = taxable.Add(t.Valor.Decimal)
		case iva:
			taxed, found = taxed.Add(t.Base.Decimal), true
			if t.Tarifa != nil && !t.Tarifa.Equal(t.rate()) {
				a.note("%s: la tarifa %s no corresponde al codigoPorcentaje %s.", where, t.Tarifa, t.Porcentaje)
			}
			a.expect(t.Valor, percent(t.Base, t.rate()), "%s: el valor del IVA", where)
		}
	}
	if found || !optional {
		a.expect(amount{taxed}, taxable, "%s: la baseImponible del IVA", where)
	}
}

// rate is the percentage that an IVA code stands for, or else the declared one.
func (t tax) rate() decimal.Decimal {
	if rate, fixed := ivaRates[t.Porcentaje]; fixed && t.Codigo == iva {
		return decimal.NewFromInt(rate)
	}
	if t.Tarifa == nil {
		return decimal.Zero
	}
	return t.Tarifa.Decimal
}

// taxGroup adds up the lines' taxes of one code and rate.
type taxGroup struct{ base, rounded, exact, rate decimal.Decimal }

func (t tax) key() string { return t.Codigo + "/" + t.Porcentaje }

func (a *audit) taxTotals(totals []tax, lines []line) {
	groups := map[string]taxGroup{}
	for _, l := range lines {
		for _, t := range l.Taxes {
			g := groups[t.key()]
			groups[t.key()] = taxGroup{g.base.Add(t.Base.Decimal), g.rounded.Add(t.Valor.Decimal), g.exact.Add(percent(t.Base, t.rate())), t.rate()}
		}
	}
	for _, t := range totals {
		g := groups[t.key()]
		delete(groups, t.key())
		a.expect(t.Base, g.base.Sub(t.Descuento.Decimal), "totalImpuesto %s: baseImponible", t.key())
		if t.Codigo == iva {
			a.expect(t.Valor, percent(t.Base, g.rate), "totalImpuesto %s: valor", t.key())
		} else if !near(t.Valor, g.exact) {
			a.expect(t.Valor, g.rounded, "totalImpuesto %s: valor", t.key())
		}
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		a.note("Falta el totalImpuesto %s, que aparece en los detalles.", key)
	}
}

func (a *audit) total(d *document, taxes []tax) {
	h := d.header()
	if limit := h.Subtotal.Shift(-1); h.Propina.GreaterThan(limit.Add(cent)) {
		a.note("La propina %s supera el 10%% del subtotal.", h.Propina)
	}
	total := sum(h.Subtotal, h.Propina, h.Flete, h.Seguro, h.Aduana, h.Transporte).
		Add(sum(d.Retained...)).Add(sum(d.ThirdParty...)).Sub(sum(h.Compensaciones...))
	for _, t := range taxes {
		total = total.Add(t.Valor.Decimal).Sub(sum(t.Descuento, t.Devolucion))
	}
	a.expect(*h.total(), total, "El total")
}

func (a *audit) retencion(h *header, sustentos []sustento) {
	if h.ClaseRetenido != "" && h.TipoRetenido != "08" {
		a.note("tipoSujetoRetenido solo se envía con una identificación del exterior (08).")
	}
	for i, s := range sustentos {
		for _, t := range s.Taxes {
			if t.Codigo == iva {
				a.expect(t.Valor, percent(t.Base, t.Tarifa.Decimal), "docSustento %d: valorImpuesto", i+1)
			}
		}
		for _, r := range s.Retenciones {
			a.expect(r.Valor, percent(r.Base, r.Porcentaje.Decimal), "docSustento %d: valorRetenido", i+1)
		}
	}
}
