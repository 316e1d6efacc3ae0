package monthend

import (
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/store"
)

// untaxed names the rates that have a base and no tax, in the order of their columns.
var untaxed = []struct {
	rate    comprobante.Tarifa
	heading string
}{{"0", "Base IVA 0%"}, {"no_objeto", "Base no objeto de IVA"}, {"exento", "Base exenta de IVA"}}

// salesSign is how each type counts towards net sales.
var salesSign = map[comprobante.Tipo]comprobante.Amount{comprobante.Factura: 1, comprobante.NotaDebito: 1, comprobante.NotaCredito: -1}

// sum adds up amounts. Its Impuestos hold one entry for each rate of IVA.
type sum struct {
	count int
	comprobante.Summary
}

func (s *sum) add(other *comprobante.Summary, sign comprobante.Amount) {
	s.count++
	to, from := &s.Totales, other.Totales
	to.Subtotal += sign * from.Subtotal
	to.Descuento += sign * from.Descuento
	to.IVA += sign * from.IVA
	to.ICE += sign * from.ICE
	to.IRBPNR += sign * from.IRBPNR
	to.Propina += sign * from.Propina
	to.ImporteTotal += sign * from.ImporteTotal
	for _, tax := range other.Impuestos {
		i := slices.IndexFunc(s.Impuestos, func(t comprobante.TaxTotal) bool { return t.Tarifa == tax.Tarifa })
		if i < 0 {
			i, s.Impuestos = len(s.Impuestos), append(s.Impuestos, comprobante.TaxTotal{Tarifa: tax.Tarifa})
		}
		s.Impuestos[i].Base += sign * tax.Base
		s.Impuestos[i].Valor += sign * tax.Valor
	}
}

// totals is what an account's month comes to. Only what is authorised is summed.
type totals struct {
	// sums is by the name of a row of the summary.
	sums      map[string]*sum
	sales     sum
	taxed     map[comprobante.Tarifa]bool
	withholds bool
}

func newTotals() *totals {
	return &totals{sums: map[string]*sum{}, taxed: map[comprobante.Tarifa]bool{}}
}

func (t *totals) row(name string) *sum {
	if t.sums[name] == nil {
		t.sums[name] = &sum{}
	}
	return t.sums[name]
}

func (t *totals) add(c *store.Comprobante) {
	t.withholds = t.withholds || c.Tipo == comprobante.Retencion
	for _, tax := range c.Summary.Impuestos {
		if tax.Codigo == comprobante.CodigoIVA {
			t.taxed[tax.Tarifa] = true
		}
	}
	if c.Estado != store.Autorizado {
		return
	}
	t.row(c.Tipo.Title()).add(&c.Summary, 1)
	if sign := salesSign[c.Tipo]; sign != 0 {
		t.sales.add(&c.Summary, sign)
	}
}

func (t *totals) addWithheld(c *store.Comprobante, impuesto string, r comprobante.Retenido) error {
	if c.Estado != store.Autorizado {
		return nil
	}
	var line comprobante.Summary
	err := errors.Join(
		line.Totales.Subtotal.UnmarshalText([]byte(r.BaseImponible)), line.Totales.ImporteTotal.UnmarshalText([]byte(r.ValorRetenido)))
	t.row("Retenido: "+impuesto+" código "+r.CodigoRetencion).add(&line, 1)
	return err
}

// rates lists the rates above zero that the month used.
func (t *totals) rates() []comprobante.Tarifa {
	for _, u := range untaxed {
		delete(t.taxed, u.rate)
	}
	return slices.Sorted(maps.Keys(t.taxed))
}

func amountHeadings(rates []comprobante.Tarifa) []string {
	headings := []string{"Subtotal", "Descuento"}
	for _, u := range untaxed {
		headings = append(headings, u.heading)
	}
	for _, rate := range rates {
		headings = append(headings, "Base IVA "+string(rate)+"%", "IVA "+string(rate)+"%")
	}
	return append(headings, "IVA total", "ICE", "IRBPNR", "Propina", "Total")
}

func writeAmounts(s *sheet, rates []comprobante.Tarifa, summary *comprobante.Summary) {
	at := func(rate comprobante.Tarifa) (base, valor comprobante.Amount) {
		for _, tax := range summary.Impuestos {
			if tax.Tarifa == rate {
				base, valor = base+tax.Base, valor+tax.Valor
			}
		}
		return base, valor
	}
	t := summary.Totales
	s.amount(t.Subtotal, t.Descuento)
	for _, u := range untaxed {
		base, _ := at(u.rate)
		s.amount(base)
	}
	for _, rate := range rates {
		s.amount(at(rate))
	}
	s.amount(t.IVA, t.ICE, t.IRBPNR, t.Propina, t.ImporteTotal)
}

func (b *book) writeSummary() error {
	rates := b.totals.rates()
	headings := append([]string{"Ambiente", "RUC del emisor", "Concepto (solo autorizados)", "Cantidad"}, amountHeadings(rates)...)
	return b.writeSheet("resumen.csv", headings, func(s *sheet) error {
		b.totals.sums["Ventas netas (facturas y notas de débito menos notas de crédito)"] = &b.totals.sales
		for _, name := range slices.Sorted(maps.Keys(b.totals.sums)) {
			row := b.totals.sums[name]
			b.writeIssuer(s)
			s.text(name)
			s.number(strconv.Itoa(row.count))
			writeAmounts(s, rates, &row.Summary)
			if err := s.endRow(); err != nil {
				return err
			}
		}
		return nil
	})
}
