package comprobante_test

import (
	"math/big"

	c "github.com/unavez/unavez/internal/comprobante"
)

// These checks redo the SRI's sums from the XML's text in rational numbers, and
// share no arithmetic with the package.

const (
	exactly  = "0"
	halfCent = "0.005"
	oneCent  = "0.01"
)

func rat(text string) *big.Rat {
	if text == "" {
		return new(big.Rat)
	}
	r, ok := new(big.Rat).SetString(text)
	if !ok || r.Sign() < 0 {
		panic("not an amount: " + text)
	}
	return r
}

func sum(values ...*big.Rat) *big.Rat {
	total := new(big.Rat)
	for _, v := range values {
		total.Add(total, v)
	}
	return total
}

func times(a, b string) *big.Rat { return new(big.Rat).Mul(rat(a), rat(b)) }

func percent(base, rate string) *big.Rat { return new(big.Rat).Quo(times(base, rate), rat("100")) }

func near(t failer, what, stated string, exact *big.Rat, tolerance string) {
	t.Helper()
	gap := new(big.Rat).Sub(rat(stated), exact)
	if gap.Abs(gap).Cmp(rat(tolerance)) > 0 {
		t.Fatalf("%s is %s, but computes to %s", what, stated, exact.FloatString(8))
	}
}

func checkSums(t failer, d *c.Document, summary c.Summary) {
	t.Helper()
	// A tax taken out of a price, or fitted to a factura, is not simply rounded.
	tolerance := halfCent
	if summary.PreciosIncluyenIVA {
		tolerance = "0.00575"
	}
	total := "0"
	switch d.Tipo() {
	case c.Factura:
		f := d.Factura
		total = f.ImporteTotal
		near(t, "importeTotal", total, sum(checkLines(t, d, f.TotalSinImpuestos, f.TotalDescuento, f.Impuestos, tolerance), rat(f.Propina)), exactly)
		checkPagos(t, f.Pagos, total)
	case c.LiquidacionCompra:
		l := d.LiquidacionCompra
		total = l.ImporteTotal
		near(t, "importeTotal", total, checkLines(t, d, l.TotalSinImpuestos, l.TotalDescuento, l.Impuestos, tolerance), exactly)
		checkPagos(t, l.Pagos, total)
	case c.NotaCredito:
		n := d.NotaCredito
		total, tolerance = n.ValorModificacion, oneCent
		if summary.PreciosIncluyenIVA {
			tolerance = "0.0115"
		}
		near(t, "valorModificacion", total, checkLines(t, d, n.TotalSinImpuestos, summary.Totales.Descuento.String(), n.Impuestos, tolerance), exactly)
	case c.NotaDebito:
		total = d.NotaDebito.ValorTotal
		checkDebit(t, d, tolerance)
	case c.Retencion:
		total = checkWithheld(t, d).FloatString(2)
	case c.GuiaRemision:
	}
	s := summary.Totales
	near(t, "the summary's total", s.ImporteTotal.String(), rat(total), exactly)
	if d.Tipo() != c.Retencion {
		same(t, "the summary's parts", s.Subtotal+s.IVA+s.ICE+s.IRBPNR+s.Propina, s.ImporteTotal)
	}
}

// checkLines returns the subtotal plus the taxes.
func checkLines(t failer, d *c.Document, subtotal, discount string, totals []c.TotalImpuesto, tolerance string) *big.Rat {
	t.Helper()
	type rate struct{ base, exact, value *big.Rat }
	rates := map[string]rate{}
	nets, discounts := sum(), sum()
	for _, l := range d.Detalles {
		gross := sum(rat(l.PrecioTotalSinImpuesto), rat(l.Descuento))
		near(t, "net plus discount", gross.FloatString(2), times(l.Cantidad, l.PrecioUnitario), halfCent)
		nets, discounts = sum(nets, rat(l.PrecioTotalSinImpuesto)), sum(discounts, rat(l.Descuento))
		ivaBase := rat(l.PrecioTotalSinImpuesto)
		for _, tax := range l.Impuestos {
			exact := percent(tax.BaseImponible, tax.Tarifa)
			switch tax.Codigo {
			case c.CodigoIVA:
				near(t, "a line's IVA", tax.Valor, exact, max(oneCent, tolerance))
			case c.CodigoICE:
				ivaBase = sum(ivaBase, rat(tax.Valor))
				if tax.Tarifa != "0" {
					// Taken out of a price, it is off by up to a cent times 1 + rate.
					near(t, "a line's ICE", tax.Valor, exact, sum(rat("0.015"), percent("0.015", tax.Tarifa)).FloatString(6))
				}
			case c.CodigoIRBPNR:
				near(t, "a line's IRBPNR", tax.Valor, times(tax.BaseImponible, tax.Tarifa), exactly)
			}
			key := tax.Codigo + "/" + tax.CodigoPorcentaje
			r, seen := rates[key]
			if !seen {
				r = rate{sum(), sum(), sum()}
			}
			rates[key] = rate{sum(r.base, rat(tax.BaseImponible)), sum(r.exact, exact), sum(r.value, rat(tax.Valor))}
		}
		near(t, "a line's base of IVA", l.Impuestos[0].BaseImponible, ivaBase, exactly)
	}
	near(t, "totalSinImpuestos", subtotal, nets, exactly)
	near(t, "totalDescuento", discount, discounts, exactly)
	same(t, "rates totalled", len(totals), len(rates))
	for _, total := range totals {
		r := rates[total.Codigo+"/"+total.CodigoPorcentaje]
		near(t, "a rate's base", total.BaseImponible, r.base, exactly)
		if total.Codigo == c.CodigoIVA {
			near(t, "a rate's IVA", total.Valor, r.exact, tolerance)
		} else {
			near(t, "a rate's tax", total.Valor, r.value, exactly)
		}
		nets = sum(nets, rat(total.Valor))
	}
	return nets
}

func checkPagos(t failer, pagos []c.Pago, total string) {
	t.Helper()
	paid := sum()
	for _, p := range pagos {
		paid = sum(paid, rat(p.Total))
	}
	near(t, "what the payments cover", total, paid, exactly)
}

func checkDebit(t failer, d *c.Document, tolerance string) {
	t.Helper()
	n := d.NotaDebito
	charges, bases, taxes := sum(), sum(), sum()
	for _, m := range d.Motivos {
		charges = sum(charges, rat(m.Valor))
	}
	for _, tax := range n.Impuestos {
		near(t, "IVA", tax.Valor, percent(tax.BaseImponible, tax.Tarifa), tolerance)
		bases, taxes = sum(bases, rat(tax.BaseImponible)), sum(taxes, rat(tax.Valor))
	}
	near(t, "totalSinImpuestos by charge", n.TotalSinImpuestos, charges, exactly)
	near(t, "totalSinImpuestos by rate", n.TotalSinImpuestos, bases, exactly)
	near(t, "valorTotal", n.ValorTotal, sum(bases, taxes), exactly)
	checkPagos(t, n.Pagos, n.ValorTotal)
}

func checkWithheld(t failer, d *c.Document) *big.Rat {
	t.Helper()
	withheld := sum()
	for _, doc := range d.DocsSustento {
		bases := sum()
		for _, tax := range doc.Impuestos {
			bases = sum(bases, rat(tax.BaseImponible))
		}
		near(t, "totalSinImpuestos", doc.TotalSinImpuestos, bases, exactly)
		for _, r := range doc.Retenciones {
			near(t, "valorRetenido", r.ValorRetenido, percent(r.BaseImponible, r.PorcentajeRetener), halfCent)
			withheld = sum(withheld, rat(r.ValorRetenido))
		}
	}
	return withheld
}
