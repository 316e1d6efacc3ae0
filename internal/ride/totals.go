package ride

import (
	"cmp"
	"slices"
	"strings"

	"github.com/unavez/unavez/internal/comprobante"
)

// specialRate is the codigoPorcentaje of IVA on tourism (ficha, table 17).
const specialRate = "8"

// figure is one row of the totals.
type figure struct{ name, value string }

// sum adds amounts of the XML and keeps the first error.
type sum struct {
	total comprobante.Amount
	terms int
	err   error
}

func (s *sum) add(value string) {
	var amount comprobante.Amount
	s.err = cmp.Or(s.err, amount.UnmarshalText([]byte(cmp.Or(value, "0"))))
	s.total += amount
	s.terms++
}

// figures is the sum's row, or none if nothing was added.
func (s *sum) figures(name string) []figure {
	if s.terms == 0 {
		return nil
	}
	return []figure{{name, s.total.String()}}
}

// rate names a rate of IVA briefly. The XML's percentage goes before the
// catalogue's name, which only has to tell 0% from exento and no objeto.
func (r *ride) rate(code, tarifa string) string {
	if !isZero(tarifa) {
		return percent(tarifa)
	}
	return strings.TrimSuffix(named(r.catalog.TarifaIVA(code), code), " de IVA")
}

// subtotals are the rows of the ficha's table 21, without those not in use.
func (r *ride) subtotals(taxes []comprobante.TotalImpuesto, subtotal, descuento string) ([]figure, error) {
	var bases, iva []figure
	var ice, irbpnr sum
	for _, tax := range taxes {
		switch tax.Codigo {
		case comprobante.CodigoICE:
			ice.add(tax.Valor)
		case comprobante.CodigoIRBPNR:
			irbpnr.add(tax.Valor)
		default:
			rate := r.rate(tax.CodigoPorcentaje, tax.Tarifa)
			if !strings.HasSuffix(rate, "%") {
				rate = strings.ToLower(rate) + " de IVA"
			}
			if tax.CodigoPorcentaje == specialRate {
				rate = "tarifa especial " + rate
			}
			bases = append(bases, figure{"Subtotal " + rate, tax.BaseImponible})
			if !isZero(tax.Tarifa) || !isZero(tax.Valor) {
				iva = append(iva, figure{"IVA " + rate, tax.Valor})
			}
		}
	}
	net := []figure{{"Subtotal sin impuestos", subtotal}}
	if !isZero(descuento) {
		net = append(net, figure{"Total descuento (ya aplicado)", descuento})
	}
	return slices.Concat(bases, net, ice.figures("ICE"), irbpnr.figures("IRBPNR"), iva), cmp.Or(ice.err, irbpnr.err)
}

// totalsBands lays out the subtotals and, below them, the total on a dark ground.
func totalsBands(subtotals []figure, total figure) []band {
	t := table{columns: []column{{"", left, 0}, {"", right, numberLimit}}}
	for _, row := range subtotals {
		t.row(cell{quietStyle.of(row.name)}, plain(money(row.value)))
	}
	_, bands := t.bands(sideWidth)
	amount := totalStyle.of("USD " + money(total.value))
	width := min(amount.width()+2*padding, sideWidth*2/3)
	return append(bands, look{padX: padding, padY: 6, fill: &accent}.band(
		slot{sideWidth - width, left, cell{totalStyle.of(total.name)}},
		slot{width, right, cell{amount}},
	))
}
