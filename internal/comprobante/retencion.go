package comprobante

import (
	"cmp"
	"strings"
)

// RetencionRequest is the body of a comprobante de retención. Its other party is
// the supplier from whom tax is withheld.
type RetencionRequest struct {
	Common
	PeriodoFiscal      string            `json:"periodo_fiscal" format:"periodo" doc:"Mes al que corresponde, como 01/2027 o 2027-01. Por omisión, el de la emisión."`
	ParteRelacionada   bool              `json:"parte_relacionada" doc:"El proveedor es parte relacionada del emisor."`
	TipoSujeto         string            `json:"tipo_sujeto" enum:"persona_natural,sociedad" doc:"Qué es un proveedor con tipo_identificacion 08. Por omisión, sociedad, con una advertencia."`
	DocumentosSustento []SustentoRequest `json:"documentos_sustento" required:"true" doc:"Los documentos del proveedor sobre los que se retiene."`
}

// SustentoRequest is a supplier's document and what is withheld from it.
type SustentoRequest struct {
	CodSustento string `json:"cod_sustento" required:"true" digits:"2" doc:"Sustento tributario de la compra, como 01 (crédito de IVA) o 02 (costo o gasto)."`
	VentaRequest
	FechaRegistro Date                      `json:"fecha_registro" doc:"Fecha de su registro contable."`
	FechaPago     Date                      `json:"fecha_pago" doc:"Día del pago o crédito en cuenta, que decide los porcentajes. Por omisión, la fecha de la retención."`
	PagoExterior  *PagoExteriorRequest      `json:"pago_exterior" doc:"Solo si se paga a un no residente."`
	Impuestos     []ImpuestoSustentoRequest `json:"impuestos" required:"true" doc:"La base del documento en cada tarifa de IVA."`
	ImporteTotal  Number                    `json:"importe_total" doc:"Total del documento, si lleva algo más que sus bases y su IVA, como propina."`
	Retenciones   []RetenidoRequest         `json:"retenciones" required:"true" doc:"Lo que se retiene."`
	Pagos         []PagoRequest             `json:"pagos" doc:"Cómo se paga el documento. Por omisión, todo en la forma de pago del emisor."`
}

// ImpuestoSustentoRequest is a supporting document's base at one rate of IVA.
type ImpuestoSustentoRequest struct {
	TarifaIVA     Tarifa `json:"tarifa_iva" required:"true" doc:"Porcentaje de IVA vigente en la fecha del documento, o bien exento o no_objeto."`
	BaseImponible Number `json:"base_imponible" required:"true" doc:"Base en esa tarifa."`
}

// PagoExteriorRequest describes a payment to a non-resident.
type PagoExteriorRequest struct {
	Pais             string `json:"pais" required:"true" digits:"3" doc:"Código del SRI para el país al que se paga."`
	TipoRegimen      string `json:"tipo_regimen" digits:"2" enum:"01,02,03" doc:"01 régimen general (por omisión), 02 paraíso fiscal, 03 régimen fiscal preferente."`
	AplicaConvenio   bool   `json:"aplica_convenio" doc:"Se aplica un convenio de doble tributación."`
	SujetoARetencion *bool  `json:"sujeto_a_retencion" doc:"Sin convenio: si la ley sujeta el pago a retención. Por omisión, si se retiene algo de renta."`
}

const (
	pagoResidente  = "01"
	pagoExterior   = "02"
	regimenGeneral = "01"
	// docReembolso needs the list of reimbursed documents, which is not supported.
	docReembolso = "41"
	// maxEspecialRetencion is this schema's limit; the others admit 13 characters.
	maxEspecialRetencion = 5
	// longAdvance is the days by which a payment seldom precedes its document.
	longAdvance = 180
	// supplierRounding is how far a supplier's own rounding may have moved its IVA.
	supplierRounding Amount = 10
)

func (r *RetencionRequest) build(b *builder) {
	supplier := b.identify(r.Party)
	issued := b.draft.Fecha.Time().Format(periodLayout)
	period := cmp.Or(r.PeriodoFiscal, issued)
	if first, _ := ParseDate("01/" + period); first > b.draft.Fecha {
		b.faults.add("periodo_fiscal", codeDate, "El periodo %s es posterior al de la emisión, %s.", period, issued)
	}
	info := &InfoRetencion{
		Emision: b.emision(), Contribuyente: b.contribuyente(),
		TipoIdentificacion: supplier.TipoIdentificacion, TipoSujetoRetenido: r.tipoSujeto(b), ParteRel: siNo(r.ParteRelacionada),
		RazonSocial: supplier.RazonSocial, Identificacion: supplier.Identificacion, PeriodoFiscal: period,
	}
	if number := info.ContribuyenteEspecial; len(number) > maxEspecialRetencion {
		var fits bool
		if info.ContribuyenteEspecial, fits = padDigits(number, maxEspecialRetencion); !fits {
			b.legends = append(b.legends, CampoAdicional{"Contribuyente Especial", number})
		}
	}
	b.doc.Retencion = info
	for i := range r.DocumentosSustento {
		b.doc.DocsSustento = append(b.doc.DocsSustento, r.DocumentosSustento[i].build(b, item("documentos_sustento", i)))
	}
	if !b.faults.touch("documentos_sustento") {
		b.fits("documentos_sustento", b.draft.Summary.Totales.ImporteTotal)
	}
}

// tipoSujeto is sent only for a foreign identification: on any other the SRI
// answers with its error 52.
func (r *RetencionRequest) tipoSujeto(b *builder) string {
	switch {
	case r.TipoIdentificacion != idExterior:
		return ""
	case r.TipoSujeto == "persona_natural":
		return "01"
	case r.TipoSujeto == "":
		b.warn("tipo_sujeto", codeAssumed, "Se declaró al proveedor como sociedad. Si no lo es, envíe tipo_sujeto: persona_natural.")
	}
	return "02"
}

func (r *SustentoRequest) build(b *builder, at string) DocSustento {
	if r.CodSustento != "" && b.Catalog.find(tableSustento, r.CodSustento, b.draft.Fecha) == nil {
		b.faults.add(at+".cod_sustento", codeValue, "El sustento %s no existe. Use uno de estos: %s.", r.CodSustento, strings.Join(b.Catalog.codes(tableSustento), ", "))
	}
	if r.TipoDocumento == docReembolso {
		b.faults.add(at+".tipo_documento", codeValue, "Los comprobantes de reembolso (41) exigen el detalle de lo reembolsado, que este servidor no emite.")
	}
	b.notAfterIssue(at+".fecha_emision", r.FechaEmision)
	d := DocSustento{
		CodSustento: r.CodSustento, CodDocSustento: codDocOf(r.TipoDocumento), NumDocSustento: strings.ReplaceAll(r.Numero, "-", ""),
		FechaEmisionDocSustento: r.FechaEmision.DayFirst(), FechaRegistroContable: r.FechaRegistro.DayFirst(),
		NumAutDocSustento: r.Autorizacion, PagoLocExt: pagoResidente,
	}
	subtotal, iva := r.taxes(b, at+".impuestos", &d)
	total := subtotal + iva
	if r.ImporteTotal.given {
		if total = r.ImporteTotal.amount(); total < subtotal+iva-supplierRounding && !b.faults.touch(at+".impuestos") {
			b.faults.add(at+".importe_total", codeMismatch, "Es menor que las bases y el IVA del documento, que suman %s.", subtotal+iva)
		}
	}
	b.fits(at+".impuestos", subtotal+iva)
	d.TotalSinImpuestos, d.ImporteTotal = subtotal.String(), total.String()

	on := &withholding{day: r.paymentDay(b, at), total: total, iva: iva, ivaKnown: !b.faults.touch(at+".impuestos", at+".fecha_emision")}
	withheldRenta := false
	for i := range r.Retenciones {
		retenido, value := r.Retenciones[i].build(b, item(at+".retenciones", i), on)
		d.Retenciones = append(d.Retenciones, retenido)
		b.draft.Summary.Totales.ImporteTotal += value
		withheldRenta = withheldRenta || value > 0 && r.Retenciones[i].Impuesto == "renta"
	}
	if r.PagoExterior != nil {
		r.PagoExterior.describe(&d, withheldRenta)
	}
	// Payments may add up to less: some report them net of what was withheld.
	var paid Amount
	if d.Pagos, paid = b.pagos(at+".pagos", r.Pagos, total); paid > total+supplierRounding && on.ivaKnown {
		b.faults.add(at+".pagos", codeMismatch, "Los pagos suman %s, más que el total del documento, %s.", paid, total)
	}
	for i := range d.Pagos {
		d.Pagos[i].Plazo, d.Pagos[i].UnidadTiempo = "", "" // this schema has neither
	}
	return d
}

// paymentDay warns of a date that looks mistyped, as last year is in January: it decides the rates.
func (r *SustentoRequest) paymentDay(b *builder, at string) Date {
	switch campo := at + ".fecha_pago"; {
	case r.FechaPago == "":
		return b.draft.Fecha
	case r.FechaPago > b.draft.Fecha:
		b.warn(campo, codeOddDate, "Se usaron los porcentajes del %s, que es posterior a la retención.", r.FechaPago)
	case r.FechaPago.AddDays(longAdvance) < r.FechaEmision:
		b.warn(campo, codeOddDate, "Se usaron los porcentajes del %s, más de %d días antes del documento. Revise el año.", r.FechaPago, longAdvance)
	}
	return r.FechaPago
}

func (r *SustentoRequest) taxes(b *builder, list string, d *DocSustento) (subtotal, iva Amount) {
	if r.FechaEmision == "" {
		return 0, 0
	}
	for i, tax := range r.Impuestos {
		at := item(list, i)
		rate := b.tarifaIVA(at, tax.TarifaIVA, r.FechaEmision)
		if rate == nil || !tax.BaseImponible.given {
			continue
		}
		base := tax.BaseImponible.amount()
		value := round(base.percent(rate.rates[0]))
		d.Impuestos = append(d.Impuestos, ImpuestoDocSustento{CodigoIVA, rate.code, base.String(), rate.percent, value.String()})
		subtotal, iva = subtotal+base, iva+value
	}
	return subtotal, iva
}

func (r *PagoExteriorRequest) describe(d *DocSustento, withheldRenta bool) {
	d.PagoLocExt, d.PaisEfecPago = pagoExterior, r.Pais
	d.TipoRegi = cmp.Or(r.TipoRegimen, regimenGeneral)
	d.AplicConvDobTrib, d.PagoRegFis = siNo(r.AplicaConvenio), siNo(d.TipoRegi != regimenGeneral)
	if !r.AplicaConvenio {
		d.PagExtSujRetNorLeg = siNo(*cmp.Or(r.SujetoARetencion, &withheldRenta))
	}
}
