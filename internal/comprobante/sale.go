package comprobante

import (
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

// sale is the arithmetic of priced lines, the same for every type that has them.
type sale struct {
	// list is the member that holds the lines, and day the date of their rates.
	list string
	day  Date
	// included says that prices and discounts carry their taxes.
	included bool
	// settle, if set, may move the total of a rate of IVA by the cents that a
	// factura's earlier notes have left over.
	settle func(total *TaxTotal, rate decimal.Decimal)

	lines  []line
	taxes  []TaxTotal
	totals Totales
}

// line is a DetalleRequest being computed.
type line struct {
	*DetalleRequest
	iva   *row
	price decimal.Decimal
	// charged is quantity times price less the discount, as the client gave them.
	charged, discount, net Amount
	ivaBase, ivaValue      Amount
	iceBase, iceValue      Amount
	bottles                bottleTax
}

type bottleTax struct {
	code         string
	rate         decimal.Decimal
	count, value Amount
}

// price checks the lines and computes the sale. It reports whether the totals
// mean anything, so that no fault is derived from a wrong total.
func (b *builder) price(s *sale, lines []DetalleRequest) bool {
	s.lines = make([]line, len(lines))
	for i := range lines {
		s.lines[i] = b.line(s, i, &lines[i])
	}
	if len(lines) == 0 || b.faults.touch(s.list, "precios_incluyen_iva") {
		return false
	}
	if s.included {
		s.takeTaxesOut()
	} else {
		s.addTaxes()
	}
	if i := slices.IndexFunc(s.lines, func(l line) bool { return l.net < 0 }); i >= 0 {
		b.faults.add(item(s.list, i), codeRange, "El ICE de la línea supera su precio, que con precios_incluyen_iva debe incluirlo.")
		return false
	}
	s.sum()
	b.draft.Summary.Totales, b.draft.Summary.Impuestos, b.draft.Summary.PreciosIncluyenIVA = s.totals, s.taxes, s.included
	largest := max(s.totals.ImporteTotal, s.totals.Descuento)
	for _, tax := range s.taxes {
		largest = max(largest, tax.Base)
	}
	return b.fits(s.list, largest)
}

func (b *builder) fits(campo string, amount Amount) bool {
	if amount > maxAmount {
		b.faults.add(campo, codeRange, "El importe supera %s, el máximo que admite el SRI.", maxAmount)
	}
	return amount <= maxAmount
}

func (b *builder) line(s *sale, i int, r *DetalleRequest) line {
	l := line{DetalleRequest: r, price: r.PrecioUnitario.value, discount: r.Descuento.amount()}
	at := item(s.list, i)
	l.iva = b.tarifaIVA(at, r.TarifaIVA, s.day)
	if r.Descuento.amount() > 0 && r.DescuentoPorcentaje.value.IsPositive() {
		b.faults.add(at+".descuento_porcentaje", codeConflict, "Envíe descuento o descuento_porcentaje, no ambos.")
	}
	if r.ICE != nil {
		b.checkICE(at+".ice", r.ICE)
	}
	if !r.Cantidad.given || !r.PrecioUnitario.given {
		return l
	}
	exact := r.Cantidad.value.Mul(l.price)
	gross := round(exact)
	if r.DescuentoPorcentaje.value.IsPositive() {
		l.discount = round(exact.Mul(r.DescuentoPorcentaje.value).Shift(-2))
	}
	l.charged = gross - l.discount
	if b.fits(at, gross) && l.charged < 0 {
		b.faults.add(at+".descuento", codeRange, "El descuento, %s, supera el valor de la línea, %s.", l.discount, gross)
	}
	if r.IRBPNR != nil {
		l.bottles = b.bottleTax(at+".irbpnr", r, s.day)
		if s.included && l.bottles.value > l.charged && l.charged >= 0 {
			b.faults.add(at+".irbpnr", codeRange, "El IRBPNR de la línea supera su precio, que con precios_incluyen_iva debe incluirlo.")
		}
	}
	return l
}

// tarifaIVA finds the rate that the object at a path names, or reports why not.
func (b *builder) tarifaIVA(at string, tarifa Tarifa, day Date) *row {
	if tarifa == "" {
		return nil
	}
	found := b.Catalog.choose(tableIVA, day, func(r *row) bool { return r.tarifa == tarifa })
	if found == nil {
		b.faults.add(at+".tarifa_iva", codeRate, "La tarifa %s no está vigente el %s; lo están: %s. Si un decreto la fijó, como el 8%% del turismo, el operador debe añadirla con --rates.",
			tarifa, day, strings.Join(b.Catalog.tarifas(day), ", "))
	}
	return found
}

func (b *builder) checkICE(at string, ice *ICERequest) {
	switch {
	case b.faults.touch(at+".tarifa", at+".valor"):
	case ice.Tarifa.given && ice.Valor.given:
		b.faults.add(at+".valor", codeConflict, "Envíe tarifa o valor, no ambos. Si el ICE es mixto, envíe su suma en valor.")
	case !ice.Tarifa.given && !ice.Valor.given:
		b.faults.add(at+".tarifa", codeRequired, "Envíe tarifa (el porcentaje) o valor (el ICE de la línea en dólares).")
	case ice.Tarifa.given:
		b.checkRate(at+".tarifa", ice.Tarifa.value, saleRateDigits)
	}
}

func (b *builder) checkRate(campo string, rate decimal.Decimal, digits int) {
	if !fitsRate(rate, digits) {
		b.faults.add(campo, codeDecimals, "El esquema del SRI admite aquí %d cifras en total, y %s tiene más.", digits, rate)
	}
}

func (b *builder) bottleTax(at string, r *DetalleRequest, day Date) bottleTax {
	found := b.Catalog.choose(tableIRBPNR, day, func(*row) bool { return true })
	if found == nil {
		b.faults.add(at, codeRate, "El IRBPNR no está vigente el %s.", day)
		return bottleTax{}
	}
	count, rate := r.IRBPNR.Botellas.or(r.Cantidad.value), r.IRBPNR.Tarifa.or(found.rates[0])
	if !count.IsInteger() {
		b.faults.add(at+".botellas", codeRequired, "La cantidad no es entera; indique cuántas botellas son.")
	}
	return bottleTax{found.code, rate, round(count), round(count.Mul(rate))}
}

// sum adds the totals of ICE and IRBPNR to those of IVA, and totals the sale.
func (s *sale) sum() {
	t := &s.totals
	for _, tax := range s.taxes {
		t.IVA += tax.Valor
	}
	for i := range s.lines {
		l := &s.lines[i]
		t.Subtotal, t.Descuento = t.Subtotal+l.net, t.Descuento+l.discount
		t.ICE, t.IRBPNR = t.ICE+l.iceValue, t.IRBPNR+l.bottles.value
		if l.ICE != nil {
			s.accrue(CodigoICE, l.ICE.Codigo, l.iceBase, l.iceValue)
		}
		if l.IRBPNR != nil {
			s.accrue(CodigoIRBPNR, l.bottles.code, l.bottles.count, l.bottles.value)
		}
	}
	t.ImporteTotal = t.Subtotal + t.IVA + t.ICE + t.IRBPNR
}

func (s *sale) accrue(codigo, codigoPorcentaje string, base, value Amount) {
	key := TaxTotal{Codigo: codigo, CodigoPorcentaje: codigoPorcentaje}
	i := slices.IndexFunc(s.taxes, key.sameRate)
	if i < 0 {
		i, s.taxes = len(s.taxes), append(s.taxes, key)
	}
	s.taxes[i].Base += base
	s.taxes[i].Valor += value
}

func (t TaxTotal) sameRate(other TaxTotal) bool {
	return t.CodigoPorcentaje == other.CodigoPorcentaje && t.Codigo == other.Codigo
}
