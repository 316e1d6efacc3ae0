package audit

import (
	"slices"

	"github.com/unavez/unavez/internal/comprobante"
)

// stated is what a comprobante's XML says of the things that its summary repeats.
type stated struct {
	fecha, identificacion, razonSocial string
	totales                            comprobante.Totales
	impuestos                          []comprobante.TaxTotal
	// unreadable says that some amount is not a number.
	unreadable bool
}

func statedIn(d *comprobante.Document) *stated {
	s := &stated{}
	switch {
	case d.Factura != nil:
		i := d.Factura
		s.fecha, s.identificacion, s.razonSocial = i.FechaEmision, i.Identificacion, i.RazonSocial
		s.sale(i.TotalSinImpuestos, i.ImporteTotal, i.Impuestos)
		s.totales.Descuento, s.totales.Propina = s.amount(i.TotalDescuento), s.amount(i.Propina)
	case d.LiquidacionCompra != nil:
		i := d.LiquidacionCompra
		s.fecha, s.identificacion, s.razonSocial = i.FechaEmision, i.Identificacion, i.RazonSocial
		s.sale(i.TotalSinImpuestos, i.ImporteTotal, i.Impuestos)
		s.totales.Descuento = s.amount(i.TotalDescuento)
	case d.NotaCredito != nil:
		i := d.NotaCredito
		s.fecha, s.identificacion, s.razonSocial = i.FechaEmision, i.Identificacion, i.RazonSocial
		s.sale(i.TotalSinImpuestos, i.ValorModificacion, i.Impuestos)
		for _, detalle := range d.Detalles {
			s.totales.Descuento += s.amount(detalle.Descuento)
		}
	case d.NotaDebito != nil:
		i := d.NotaDebito
		s.fecha, s.identificacion, s.razonSocial = i.FechaEmision, i.Identificacion, i.RazonSocial
		s.sale(i.TotalSinImpuestos, i.ValorTotal, nil)
		for _, t := range i.Impuestos {
			s.tax(t.Codigo, t.CodigoPorcentaje, t.BaseImponible, t.Valor)
		}
	case d.Retencion != nil:
		i := d.Retencion
		s.fecha, s.identificacion, s.razonSocial = i.FechaEmision, i.Identificacion, i.RazonSocial
		for _, sustento := range d.DocsSustento {
			for _, retenido := range sustento.Retenciones {
				s.totales.ImporteTotal += s.amount(retenido.ValorRetenido)
			}
		}
	case d.GuiaRemision != nil:
		s.identificacion, s.razonSocial = d.GuiaRemision.Identificacion, d.GuiaRemision.RazonSocial
	}
	return s
}

func (s *stated) sale(subtotal, total string, taxes []comprobante.TotalImpuesto) {
	s.totales.Subtotal, s.totales.ImporteTotal = s.amount(subtotal), s.amount(total)
	for _, t := range taxes {
		s.tax(t.Codigo, t.CodigoPorcentaje, t.BaseImponible, t.Valor)
	}
}

func (s *stated) tax(codigo, codigoPorcentaje, base, valor string) {
	tax := comprobante.TaxTotal{Codigo: codigo, CodigoPorcentaje: codigoPorcentaje, Base: s.amount(base), Valor: s.amount(valor)}
	s.impuestos = append(s.impuestos, tax)
	switch codigo {
	case comprobante.CodigoIVA:
		s.totales.IVA += tax.Valor
	case comprobante.CodigoICE:
		s.totales.ICE += tax.Valor
	case comprobante.CodigoIRBPNR:
		s.totales.IRBPNR += tax.Valor
	}
}

// amount reads an element's text. An absent element is zero.
func (s *stated) amount(text string) (amount comprobante.Amount) {
	if text != "" && amount.UnmarshalText([]byte(text)) != nil {
		s.unreadable = true
	}
	return amount
}

// differsFrom names the first part of a summary that the XML contradicts, or returns "".
func (s *stated) differsFrom(summary comprobante.Summary) string {
	sameTax := func(stored, written comprobante.TaxTotal) bool {
		stored.Tarifa = "" // codigoPorcentaje implies it
		return stored == written
	}
	switch {
	case s.unreadable || s.totales != summary.Totales:
		return "a total"
	case !slices.EqualFunc(summary.Impuestos, s.impuestos, sameTax):
		return "a tax"
	case s.identificacion != summary.Identificacion || s.razonSocial != summary.RazonSocial:
		return "the other party"
	}
	return ""
}
