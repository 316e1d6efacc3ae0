package comprobante

import "github.com/shopspring/decimal"

// consumidorFinalLimit is the most that a factura may total without naming its
// buyer (ficha, 9.10).
const consumidorFinalLimit Amount = 50_00

// maxPropina is a percentage of the subtotal.
var maxPropina = decimal.New(10, 0)

// FacturaRequest is the body of a factura.
type FacturaRequest struct {
	Common
	Detalles           []DetalleRequest `json:"detalles" maxItems:"1000" required:"true" doc:"Las líneas de la venta."`
	PreciosIncluyenIVA bool             `json:"precios_incluyen_iva" doc:"Precios y descuentos ya llevan sus impuestos, y el total es exactamente lo que pagó el comprador."`
	Propina            Number           `json:"propina" doc:"Propina en dólares; como mucho, el 10% del subtotal."`
	Placa              string           `json:"placa" format:"placa" maxLength:"20" doc:"Placa del vehículo, para operadoras de transporte."`
	GuiaRemision       string           `json:"guia_remision" format:"numero" doc:"Número de la guía de remisión, como 001-001-000000123."`
	Pagos              []PagoRequest    `json:"pagos" doc:"Pagos, que suman el total. Por omisión, todo en la forma de pago del emisor."`
	ImporteTotal       Number           `json:"importe_total" doc:"El total según su sistema; si no coincide con el calculado, no se emite nada."`
}

func (r *FacturaRequest) build(b *builder) {
	buyer := b.identify(r.Party)
	s := sale{list: "detalles", day: b.draft.Fecha, included: r.PreciosIncluyenIVA}
	known := b.price(&s, r.Detalles) && b.addPropina(r.Propina.amount())
	pagos := b.paidInFull(r.Pagos, known)
	if !known {
		return
	}
	t := b.draft.Summary.Totales
	b.expectTotal(r.ImporteTotal)
	if buyer.TipoIdentificacion == idConsumidorFinal && t.ImporteTotal > consumidorFinalLimit {
		b.faults.add("tipo_identificacion", codeConsumidorFinal, "Una factura a consumidor final no puede superar USD %s y esta suma %s. Identifique al comprador.", consumidorFinalLimit, t.ImporteTotal)
	}
	b.doc.Detalles = s.detalles()
	b.doc.Factura = &InfoFactura{
		Emision: b.emision(), Contribuyente: b.contribuyente(), GuiaRemision: r.GuiaRemision,
		TipoIdentificacion: buyer.TipoIdentificacion, RazonSocial: buyer.RazonSocial, Identificacion: buyer.Identificacion, Direccion: buyer.Direccion,
		TotalSinImpuestos: t.Subtotal.String(), TotalDescuento: t.Descuento.String(), Impuestos: totalImpuestos(s.taxes),
		Propina: t.Propina.String(), ImporteTotal: t.ImporteTotal.String(), Moneda: moneda, Placa: r.Placa, Pagos: pagos,
	}
}

func (b *builder) addPropina(propina Amount) bool {
	t := &b.draft.Summary.Totales
	if propina > 0 {
		if most := round(t.Subtotal.percent(maxPropina)); propina > most {
			b.faults.add("propina", codeRange, "La propina no puede superar el %s%% del subtotal, que es %s.", maxPropina, most)
		}
	}
	t.Propina, t.ImporteTotal = propina, t.ImporteTotal+propina
	return !b.faults.touch("propina") && b.fits("propina", t.ImporteTotal)
}
