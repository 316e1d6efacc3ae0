package comprobante

import (
	"cmp"
	"strings"
)

// NotaCreditoRequest is the body of a nota de crédito.
type NotaCreditoRequest struct {
	Common
	Motivo              string             `json:"motivo" required:"true" doc:"Por qué se emite, como «Devolución de mercadería»."`
	FacturaID           string             `json:"factura_id" doc:"Id o clave de acceso de una factura autorizada emitida aquí, que aporta el comprador."`
	DocumentoModificado *ModificadoRequest `json:"documento_modificado" doc:"El documento que se modifica, en lugar de factura_id. Si es una factura emitida aquí, la nota tampoco puede excederla."`
	Detalles            []DetalleRequest   `json:"detalles" maxItems:"1000" doc:"Lo que se acredita. Con factura_id, omítalo para acreditar toda la factura."`
	PreciosIncluyenIVA  *bool              `json:"precios_incluyen_iva" doc:"Precios y descuentos ya llevan sus impuestos. Con factura_id, por omisión como en la factura."`
	ImporteTotal        Number             `json:"importe_total" doc:"El total según su sistema; si no coincide con el calculado, no se emite nada."`
}

// ModificadoRequest names the document that a note modifies.
type ModificadoRequest struct {
	TipoDocumento string `json:"tipo_documento" digits:"2" doc:"Código del SRI para su tipo. Por omisión, 01 (factura)."`
	Numero        string `json:"numero" required:"true" format:"numero" doc:"Su número, como 001-001-000000123."`
	FechaEmision  Date   `json:"fecha_emision" required:"true" doc:"Su fecha, que decide las tarifas de IVA de la nota."`
}

func (r *NotaCreditoRequest) build(b *builder) {
	modified, factura := r.modified(b)
	s := sale{list: "detalles", day: cmp.Or(modified.FechaEmision, b.draft.Fecha)}
	if factura != nil && r.FacturaID != "" {
		s.included = b.Original.Summary.PreciosIncluyenIVA
	}
	if r.PreciosIncluyenIVA != nil {
		s.included = *r.PreciosIncluyenIVA
	}
	if factura != nil {
		s.settle = b.Original.settler(s.included)
	}

	switch {
	case len(r.Detalles) > 0:
		// Without the modified document's date, no rate can be judged.
		if modified.FechaEmision == "" || !b.price(&s, r.Detalles) {
			return
		}
		b.doc.Detalles = s.detalles()
	case r.Detalles != nil || r.FacturaID == "":
		// An empty list is more likely a client's slip than a wish to refund all.
		b.faults.add("detalles", codeRequired, "Envíe al menos una línea. Para acreditar toda una factura, envíe factura_id y omita detalles.")
		return
	case factura == nil || b.faults.touch("detalles"):
		return
	default:
		b.creditWhole(factura)
	}
	summary := b.draft.Summary
	if factura != nil {
		b.Original.checkCap(summary, &b.faults)
	}
	b.expectTotal(r.ImporteTotal)

	for i, d := range b.doc.Detalles {
		b.doc.Detalles[i] = d.withInternalCodes()
	}
	impuestos := totalImpuestos(summary.Impuestos)
	for i := range impuestos {
		impuestos[i].Tarifa = "" // this schema has none
	}
	b.doc.NotaCredito = &InfoNotaCredito{
		InfoNota: b.infoNota(modified), ValorModificacion: summary.Totales.ImporteTotal.String(),
		Moneda: moneda, Impuestos: impuestos, Motivo: r.Motivo,
	}
}

// modified settles the buyer and the modified document, and returns that
// document too if it is a factura of ours.
func (r *NotaCreditoRequest) modified(b *builder) (ModificadoRequest, *Document) {
	switch {
	case r.FacturaID != "" && r.DocumentoModificado != nil:
		b.faults.add("documento_modificado", codeConflict, "Envíe factura_id o documento_modificado, no ambos.")
	case r.DocumentoModificado != nil:
		b.identify(r.Party)
		b.notAfterIssue("documento_modificado.fecha_emision", r.DocumentoModificado.FechaEmision)
		return *r.DocumentoModificado, b.numberedOriginal()
	case r.FacturaID == "":
		b.faults.add("factura_id", codeRequired, "Envíe factura_id o, si la factura se emitió en otro sistema, documento_modificado y el comprador.")
	default:
		if factura := b.readOriginal("factura_id"); factura != nil {
			b.inheritBuyer(r.Party, factura.Factura)
			date, _ := ParseDate(factura.Factura.FechaEmision)
			b.notAfterIssue("factura_id", date)
			return ModificadoRequest{Numero: factura.Numero(), FechaEmision: date}, factura
		}
	}
	return ModificadoRequest{}, nil
}

// numberedOriginal returns the factura of ours that documento_modificado names, if it names one.
func (b *builder) numberedOriginal() *Document {
	if b.Original == nil {
		return nil
	}
	factura := b.readOriginal("documento_modificado")
	if factura != nil && !strings.EqualFold(b.party.Identificacion, factura.Factura.Identificacion) {
		b.faults.add("identificacion", codeConflict, "La factura %s se emitió aquí, a %q. Corrija el comprador o documento_modificado.",
			factura.Numero(), factura.Factura.Identificacion)
	}
	return factura
}

func (b *builder) readOriginal(campo string) *Document {
	if b.Original == nil {
		b.faults.add(campo, codeFactura, "No hay una factura con ese id o clave de acceso en esta empresa y ambiente. Si se emitió en otro sistema, use documento_modificado.")
		return nil
	}
	factura, err := Read(b.Original.XML)
	switch {
	case err != nil || factura.Factura == nil:
		b.faults.add(campo, codeFactura, "Ese comprobante no es una factura.")
	case factura.Factura.TipoIdentificacion == idConsumidorFinal:
		b.faults.add(campo, codeConsumidorFinal, "El SRI no admite notas de crédito sobre una factura a consumidor final.")
	case !b.Original.Authorized:
		b.faults.add(campo, codeFactura, notAuthorized)
	default:
		return factura
	}
	return nil
}

// inheritBuyer takes the buyer from the factura. A note may bring new contact
// details, but not another buyer.
func (b *builder) inheritBuyer(given Party, factura *InfoFactura) {
	inherit := func(campo string, value *string, inherited string) {
		if *value != "" && !strings.EqualFold(*value, inherited) {
			b.faults.add(campo, codeConflict, "En la factura es %q. Omita este campo: el comprador se toma de ella.", inherited)
		}
		*value = inherited
	}
	inherit("tipo_identificacion", &given.TipoIdentificacion, factura.TipoIdentificacion)
	inherit("identificacion", &given.Identificacion, factura.Identificacion)
	inherit("razon_social", &given.RazonSocial, factura.RazonSocial)
	given.Email, given.Direccion = cmp.Or(given.Email, b.Original.Summary.Email), cmp.Or(given.Direccion, factura.Direccion)
	b.party = given
}

// creditWhole copies the factura's lines and taxes. A note has no propina.
func (b *builder) creditWhole(factura *Document) {
	s, whole := &b.draft.Summary, b.Original.Summary
	s.Totales, s.Impuestos, s.PreciosIncluyenIVA = whole.Totales, whole.Impuestos, whole.PreciosIncluyenIVA
	s.Totales.Propina, s.Totales.ImporteTotal = 0, whole.Totales.ImporteTotal-whole.Totales.Propina
	if whole.Totales.Propina > 0 {
		b.warn("factura_id", codePropina, "La propina de la factura, %s, no se acredita: una nota de crédito no puede llevarla.", whole.Totales.Propina)
	}
	b.doc.Detalles = factura.Detalles
}

func (b *builder) infoNota(modified ModificadoRequest) InfoNota {
	return InfoNota{
		Emision: b.emision(), Contribuyente: b.contribuyente(),
		TipoIdentificacion: b.party.TipoIdentificacion, RazonSocial: b.party.RazonSocial, Identificacion: b.party.Identificacion,
		CodDocModificado: codDocOf(modified.TipoDocumento), NumDocModificado: modified.Numero,
		FechaEmisionDocSustento: modified.FechaEmision.DayFirst(), TotalSinImpuestos: b.draft.Summary.Totales.Subtotal.String(),
	}
}
