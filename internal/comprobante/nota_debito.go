package comprobante

// NotaDebitoRequest is the body of a nota de débito.
type NotaDebitoRequest struct {
	Common
	DocumentoModificado ModificadoRequest `json:"documento_modificado" required:"true" doc:"El documento al que se añaden los cargos."`
	Motivos             []MotivoRequest   `json:"motivos" required:"true" doc:"Los cargos."`
	PreciosIncluyenIVA  bool              `json:"precios_incluyen_iva" doc:"Los valores ya llevan el IVA."`
	Pagos               []PagoRequest     `json:"pagos" doc:"Pagos, que suman el total. Por omisión, todo en la forma de pago del emisor."`
	ImporteTotal        Number            `json:"importe_total" doc:"El total según su sistema; si no coincide con el calculado, no se emite nada."`
}

// MotivoRequest is one charge.
type MotivoRequest struct {
	Razon     string `json:"razon" required:"true" doc:"Qué se cobra, como «Intereses de mora»."`
	Valor     Number `json:"valor" required:"true" positive:"true" doc:"Importe; sin IVA, salvo con precios_incluyen_iva."`
	TarifaIVA Tarifa `json:"tarifa_iva" required:"true" doc:"Porcentaje de IVA vigente en la fecha del documento modificado, o bien exento o no_objeto."`
}

func (r *NotaDebitoRequest) build(b *builder) {
	b.identify(r.Party)
	modified := r.DocumentoModificado
	b.notAfterIssue("documento_modificado.fecha_emision", modified.FechaEmision)

	lines := make([]DetalleRequest, len(r.Motivos))
	for i, m := range r.Motivos {
		lines[i] = DetalleRequest{ItemRequest: ItemRequest{Cantidad: Number{one, true}}, PrecioUnitario: m.Valor, TarifaIVA: m.TarifaIVA}
	}
	s := sale{list: "motivos", day: modified.FechaEmision, included: r.PreciosIncluyenIVA}
	known := s.day != "" && b.price(&s, lines)
	pagos := b.paidInFull(r.Pagos, known)
	if !known {
		return
	}
	b.expectTotal(r.ImporteTotal)

	info := &InfoNotaDebito{InfoNota: b.infoNota(modified), ValorTotal: s.totals.ImporteTotal.String(), Pagos: pagos}
	for _, t := range s.taxes {
		info.Impuestos = append(info.Impuestos, Impuesto{t.Codigo, t.CodigoPorcentaje, t.percent(), t.Base.String(), t.Valor.String()})
	}
	for i, m := range r.Motivos {
		b.doc.Motivos = append(b.doc.Motivos, Motivo{m.Razon, s.lines[i].net.String()})
	}
	b.doc.NotaDebito = info
}
