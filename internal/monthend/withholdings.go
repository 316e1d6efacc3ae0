package monthend

import (
	"errors"
	"slices"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/store"
)

var withholdingHeadings = slices.Concat(identityHeadings, []string{
	"Período fiscal", "Código de sustento", "Tipo del documento", "Número del documento", "Fecha del documento",
	"Autorización del documento", "Impuesto", "Código de retención", "Concepto", "Base imponible", "Porcentaje", "Valor retenido",
})

// writeWithholdings writes a row for each amount withheld, as tax returns go by code and not by comprobante.
func (b *book) writeWithholdings() error {
	if !b.totals.withholds {
		return nil
	}
	retenciones := b.filter
	retenciones.Tipo = comprobante.Retencion
	return b.writeSheet("retenciones.csv", withholdingHeadings, func(s *sheet) error {
		return store.Walk(b.q, retenciones, func(c *store.Comprobante) error {
			document, err := b.document(c)
			if document == nil {
				return err
			}
			for i := range document.DocsSustento {
				if err := b.writeSupport(s, c, document.Retencion.PeriodoFiscal, &document.DocsSustento[i]); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func (b *book) writeSupport(s *sheet, c *store.Comprobante, period string, support *comprobante.DocSustento) error {
	for _, r := range support.Retenciones {
		impuesto, concepto := b.Catalog.Retenido(r)
		b.writeIdentity(s, c)
		s.code(period, support.CodSustento, support.CodDocSustento, support.NumDocSustento)
		s.date(support.FechaEmisionDocSustento)
		s.code(support.NumAutDocSustento)
		s.text(impuesto)
		s.code(r.CodigoRetencion)
		s.text(concepto)
		s.number(r.BaseImponible, r.PorcentajeRetener, r.ValorRetenido)
		if err := errors.Join(s.endRow(), b.totals.addWithheld(c, impuesto, r)); err != nil {
			return err
		}
	}
	return nil
}
