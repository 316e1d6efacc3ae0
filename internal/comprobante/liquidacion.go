package comprobante

// LiquidacionCompraRequest is the body of a liquidación de compra, which a buyer
// issues for a supplier who cannot issue a factura.
type LiquidacionCompraRequest struct {
	Common
	Detalles           []DetalleRequest `json:"detalles" maxItems:"1000" required:"true" doc:"Las líneas de la compra."`
	PreciosIncluyenIVA bool             `json:"precios_incluyen_iva" doc:"Precios y descuentos ya llevan el IVA."`
	Pagos              []PagoRequest    `json:"pagos" doc:"Pagos, que suman el total. Por omisión, todo en la forma de pago del emisor."`
	ImporteTotal       Number           `json:"importe_total" doc:"El total según su sistema; si no coincide con el calculado, no se emite nada."`
}

func (r *LiquidacionCompraRequest) build(b *builder) {
	supplier := b.identify(r.Party)
	const onlyIVA = "El esquema del SRI solo admite IVA en una liquidación de compra."
	for i := range r.Detalles {
		if r.Detalles[i].ICE != nil {
			b.faults.add(item("detalles", i)+".ice", codeConflict, onlyIVA)
		}
		if r.Detalles[i].IRBPNR != nil {
			b.faults.add(item("detalles", i)+".irbpnr", codeConflict, onlyIVA)
		}
	}
	s := sale{list: "detalles", day: b.draft.Fecha, included: r.PreciosIncluyenIVA}
	known := b.price(&s, r.Detalles)
	pagos := b.paidInFull(r.Pagos, known)
	if !known {
		return
	}
	b.expectTotal(r.ImporteTotal)
	b.doc.Detalles = s.detalles()
	b.doc.LiquidacionCompra = &InfoLiquidacionCompra{
		Emision: b.emision(), Contribuyente: b.contribuyente(),
		TipoIdentificacion: supplier.TipoIdentificacion, RazonSocial: supplier.RazonSocial, Identificacion: supplier.Identificacion, Direccion: supplier.Direccion,
		TotalSinImpuestos: s.totals.Subtotal.String(), TotalDescuento: s.totals.Descuento.String(), Impuestos: totalImpuestos(s.taxes),
		ImporteTotal: s.totals.ImporteTotal.String(), Moneda: moneda, Pagos: pagos,
	}
}
