package comprobante

import "cmp"

// GuiaRemisionRequest is the body of a guía de remisión. Its other party is the
// carrier.
type GuiaRemisionRequest struct {
	Common
	Placa            string                `json:"placa" required:"true" format:"placa" maxLength:"20" doc:"Placa del vehículo."`
	DireccionPartida string                `json:"direccion_partida" required:"true" doc:"De dónde sale la mercadería."`
	FechaInicio      Date                  `json:"fecha_inicio" doc:"Día en que empieza el transporte; no antes de la fecha de emisión, que es su valor por omisión."`
	FechaFin         Date                  `json:"fecha_fin" doc:"Día en que termina el transporte. Por omisión, el mismo en que empieza."`
	Destinatarios    []DestinatarioRequest `json:"destinatarios" required:"true" doc:"Cada entrega del viaje."`
}

// DestinatarioRequest is one delivery.
type DestinatarioRequest struct {
	TipoIdentificacion     string        `json:"tipo_identificacion" format:"tipo_identificacion" doc:"Si se envía, la identificación se comprueba según ese tipo. No va al SRI."`
	Identificacion         string        `json:"identificacion" required:"true" format:"identificacion" maxLength:"20" doc:"RUC, cédula o pasaporte de quien recibe."`
	RazonSocial            string        `json:"razon_social" required:"true" doc:"Nombre o razón social de quien recibe."`
	Direccion              string        `json:"direccion" required:"true" doc:"Dónde se entrega."`
	Motivo                 string        `json:"motivo" required:"true" doc:"Motivo del traslado, como «Venta»."`
	Ruta                   string        `json:"ruta" doc:"Ruta, como «Quito - Ambato»."`
	EstablecimientoDestino string        `json:"establecimiento_destino" format:"serie" doc:"Establecimiento que recibe, en un traslado entre los propios."`
	DocumentoAduanero      string        `json:"documento_aduanero" maxLength:"20" doc:"Número de la declaración aduanera."`
	DocumentoSustento      *VentaRequest `json:"documento_sustento" doc:"El comprobante de venta de la mercadería."`
	Detalles               []ItemRequest `json:"detalles" required:"true" doc:"Los bienes que se entregan."`
}

// VentaRequest names a sale's document that supports a guía or a retención.
type VentaRequest struct {
	TipoDocumento string `json:"tipo_documento" digits:"2" doc:"01 factura (por omisión), 02 nota de venta, 03 liquidación de compra u otro código del SRI."`
	Numero        string `json:"numero" required:"true" format:"numero" doc:"Su número, como 001-001-000000123."`
	FechaEmision  Date   `json:"fecha_emision" required:"true" doc:"Su fecha de emisión."`
	Autorizacion  string `json:"autorizacion" format:"autorizacion" doc:"Su número de autorización o clave de acceso."`
}

// codDocOf is the code of a document that a request names: a factura's, unless it gives another.
func codDocOf(tipoDocumento string) string { return cmp.Or(tipoDocumento, Factura.CodDoc()) }

func (r *GuiaRemisionRequest) build(b *builder) {
	carrier := b.identify(r.Party)
	start := cmp.Or(r.FechaInicio, b.draft.Fecha)
	end := cmp.Or(r.FechaFin, start)
	// The SRI compares the start with the date in the clave (its error 82).
	if start < b.draft.Fecha {
		b.faults.add("fecha_inicio", codeDate, "El transporte no puede empezar el %s, antes de emitirse la guía, el %s.", start, b.draft.Fecha)
	}
	if end < start {
		b.faults.add("fecha_fin", codeDate, "El transporte no puede terminar el %s, antes de empezar, el %s.", end, start)
	}
	b.doc.GuiaRemision = &InfoGuiaRemision{
		DirEstablecimiento: b.emision().DirEstablecimiento, DirPartida: r.DireccionPartida,
		RazonSocial: carrier.RazonSocial, TipoIdentificacion: carrier.TipoIdentificacion, Identificacion: carrier.Identificacion,
		ObligadoContabilidad: b.Emisor.ObligadoContabilidad, ContribuyenteEspecial: b.Emisor.ContribuyenteEspecial,
		FechaIniTransporte: start.DayFirst(), FechaFinTransporte: end.DayFirst(), Placa: r.Placa,
	}
	for i := range r.Destinatarios {
		b.doc.Destinatarios = append(b.doc.Destinatarios, r.Destinatarios[i].build(b, item("destinatarios", i)))
	}
}

func (r *DestinatarioRequest) build(b *builder, at string) Destinatario {
	recipient := Party{TipoIdentificacion: cmp.Or(r.TipoIdentificacion, lostZeroType(r.Identificacion)), Identificacion: r.Identificacion, OmitirDigitoVerificador: b.party.OmitirDigitoVerificador}
	b.checkIdentificacion(at+".identificacion", recipient)
	d := Destinatario{
		Identificacion: r.Identificacion, RazonSocial: r.RazonSocial, Direccion: r.Direccion, MotivoTraslado: r.Motivo,
		DocAduaneroUnico: r.DocumentoAduanero, CodEstabDestino: r.EstablecimientoDestino, Ruta: r.Ruta,
	}
	if v := r.DocumentoSustento; v != nil {
		b.notAfterIssue(at+".documento_sustento.fecha_emision", v.FechaEmision)
		d.CodDocSustento, d.NumDocSustento, d.NumAutDocSustento, d.FechaEmisionDocSustento = codDocOf(v.TipoDocumento), v.Numero, v.Autorizacion, v.FechaEmision.DayFirst()
	}
	for i := range r.Detalles {
		d.Detalles = append(d.Detalles, r.Detalles[i].detalle().withInternalCodes())
	}
	return d
}

// lostZeroType is the type of an identification that would be valid with a zero
// in front, or "". It is the one slip that shows when no type is stated.
func lostZeroType(id string) string {
	switch restored := "0" + id; {
	case issuerRUC.MatchString(restored):
		return idRUC
	case len(restored) == cedulaDigits && isDigits(restored) && validCedula(restored):
		return idCedula
	}
	return ""
}
