package ride

import (
	"cmp"
	"fmt"

	"github.com/unavez/unavez/internal/comprobante"
)

func (r *ride) retencion(info *comprobante.InfoRetencion) (body, error) {
	b := body{
		branch: info.DirEstablecimiento, taxpayer: info.Contribuyente,
		party: append(r.party("Sujeto retenido", info.RazonSocial, info.TipoIdentificacion, info.Identificacion),
			fact("Período fiscal", info.PeriodoFiscal, 3),
			fact("Parte relacionada", info.ParteRel, 1),
		),
	}
	var total sum
	var taxes []string
	byTax := map[string]*sum{}
	for _, doc := range r.doc.DocsSustento {
		b.sections = append(b.sections, r.sustento(doc))
		for _, withheld := range doc.Retenciones {
			tax, _ := r.withholding(withheld)
			if byTax[tax] == nil {
				taxes, byTax[tax] = append(taxes, tax), &sum{}
			}
			byTax[tax].add(withheld.ValorRetenido)
			total.add(withheld.ValorRetenido)
		}
	}
	for _, tax := range taxes {
		b.subtotals = append(b.subtotals, byTax[tax].figures("Retención de "+tax)...)
	}
	b.total = figure{"Total retenido", total.total.String()}
	return b, total.err
}

// sustento is a supplier's document and what was withheld from it.
func (r *ride) sustento(doc comprobante.DocSustento) section {
	reference := r.reference(doc.CodDocSustento, doc.NumDocSustento)
	t := &table{caption: reference, columns: []column{
		{"Impuesto", left, codeLimit}, {"Código", left, codeLimit}, {"Concepto", left, 0},
		{"Base imponible", right, numberLimit}, {"Porcentaje", right, numberLimit}, {"Valor retenido", right, numberLimit},
	}}
	for _, withheld := range doc.Retenciones {
		tax, concept := r.withholding(withheld)
		t.row(plain(tax), plain(withheld.CodigoRetencion), concept,
			plain(money(withheld.BaseImponible)), plain(percent(withheld.PorcentajeRetener)), plain(money(withheld.ValorRetenido)))
	}
	return section{table: t, fields: []field{
		{"Documento de sustento", strongStyle.of(reference), 2},
		fact("Emitido el", doc.FechaEmisionDocSustento, 1),
		fact("Importe total", money(doc.ImporteTotal), 1),
		fact("Autorización", doc.NumAutDocSustento, 2),
		fact("Pago al exterior", prefixed("País ", doc.PaisEfecPago), 1),
		fact("Convenio de doble tributación", doc.AplicConvDobTrib, 1),
	}}
}

func (r *ride) withholding(withheld comprobante.Retenido) (tax string, concept cell) {
	tax, name := r.catalog.Retenido(withheld)
	concept = plain(name)
	if d := withheld.Dividendos; d != nil {
		concept = append(concept, noteStyle.of(fmt.Sprintf("Utilidades de %s, pagadas el %s. Impuesto a la renta de la sociedad: %s",
			d.EjercicioFiscal, d.FechaPago, money(d.ImpuestoRenta))))
	}
	if b := withheld.Banano; b != nil {
		concept = append(concept, noteStyle.of(fmt.Sprintf("%s cajas de banano a %s", b.Cajas, money(b.PrecioCaja))))
	}
	return cmp.Or(tax, "impuesto "+withheld.Codigo), concept
}
