package comprobante

import (
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

// RetenidoRequest is one amount to withhold.
type RetenidoRequest struct {
	Impuesto      string             `json:"impuesto" required:"true" enum:"renta,iva,isd" doc:"El impuesto que se retiene."`
	Codigo        string             `json:"codigo" format:"codigo_retencion" doc:"Código de retención, como 312 (renta) o 1 (30% del IVA). Obligatorio, salvo en IVA si se envía el porcentaje."`
	BaseImponible Number             `json:"base_imponible" doc:"Base de la retención. Obligatoria, salvo en IVA, donde por omisión es todo el IVA del documento."`
	Porcentaje    Number             `json:"porcentaje" maximum:"100" doc:"Por omisión, el del código en la fecha de pago. Obligatorio si el código tiene varios o no está en el catálogo."`
	Dividendos    *DividendosRequest `json:"dividendos" doc:"Solo al retener sobre dividendos."`
	Banano        *BananoRequest     `json:"banano" doc:"Solo al retener sobre compras de banano."`
}

// DividendosRequest details a withholding on dividends.
type DividendosRequest struct {
	ImpuestoRenta   Number `json:"impuesto_renta" required:"true" doc:"Impuesto a la renta que pagó la sociedad por ese dividendo."`
	EjercicioFiscal string `json:"ejercicio_fiscal" required:"true" digits:"4" doc:"Año en que se generaron las utilidades."`
}

// BananoRequest details a withholding on a purchase of bananas.
type BananoRequest struct {
	Cajas      Number `json:"cajas" required:"true" decimals:"0" positive:"true" maximum:"9999999" doc:"Número de cajas estándar."`
	PrecioCaja Number `json:"precio_caja" required:"true" doc:"Precio de cada caja."`
}

// withholding is what a RetenidoRequest takes from its supporting document.
type withholding struct {
	// day is that of the payment, whose rates apply.
	day        Date
	total, iva Amount
	ivaKnown   bool
	// ivaTaken is the sum of the bases that IVA has been withheld on so far.
	ivaTaken Amount
}

func (r *RetenidoRequest) build(b *builder, at string, on *withholding) (Retenido, Amount) {
	if r.Impuesto == "" {
		return Retenido{}, 0
	}
	tax := withheldTaxes[r.Impuesto]
	base, code := r.BaseImponible.amount(), r.Codigo
	var rate decimal.Decimal
	if tax.table == tableRetencionIVA {
		code, rate = r.ivaRate(b, at, on.day)
		base = r.ivaBase(b, at, on, rate)
	} else {
		b.require(at+".base_imponible", r.BaseImponible.text())
		rate = r.rate(b, at, tax.table, on.day)
		if on.ivaKnown && base > on.total+supplierRounding {
			b.warn(at+".base_imponible", codeOddBase, "Se retuvo sobre %s, más que el total del documento, %s.", base, on.total)
		}
	}
	value := round(base.percent(rate))
	out := Retenido{Codigo: tax.codigo, CodigoRetencion: code, BaseImponible: base.String(), PorcentajeRetener: rate.String(), ValorRetenido: value.String()}
	if d := r.Dividendos; d != nil {
		if year := d.EjercicioFiscal; year < "1900" || year > string(b.draft.Fecha[:4]) {
			b.faults.add(at+".dividendos.ejercicio_fiscal", codeRange, "Debe ser un año de cuatro cifras, no posterior al de la emisión.")
		}
		out.Dividendos = &Dividendos{on.day.DayFirst(), d.ImpuestoRenta.amount().String(), d.EjercicioFiscal}
	}
	if r.Banano != nil {
		out.Banano = &CajasBanano{r.Banano.Cajas.text(), r.Banano.PrecioCaja.amount().String()}
	}
	return out, value
}

// rate settles the percentage of renta or ISD. The catalogue holds only the
// usual codes and cases, so the client's own stand, with an advertencia.
func (r *RetenidoRequest) rate(b *builder, at, table string, day Date) decimal.Decimal {
	b.require(at+".codigo", r.Codigo)
	if r.Codigo == "" {
		return decimal.Zero
	}
	campo, given := at+".porcentaje", r.Porcentaje.value
	listed := b.Catalog.find(table, r.Codigo, day)
	switch {
	case r.Porcentaje.given:
		b.checkRate(campo, given, retentionRateDigits)
		switch {
		case listed == nil:
			b.warn(at+".codigo", codeUnlisted, "El código %s no está en el catálogo para el %s; se usó el porcentaje enviado.", r.Codigo, day)
		case len(listed.rates) == 0 || slices.ContainsFunc(listed.rates, given.Equal):
		case slices.ContainsFunc(listed.rates, given.Shift(2).Equal):
			b.faults.add(campo, codeValue, "%s parece una fracción. Escriba el porcentaje: %s.", given, given.Shift(2))
		default:
			b.warn(campo, codeOddRate, "Se retuvo el %s%%, pero el %s el código %s tiene en el catálogo %s.", given, day, r.Codigo, listed.describeRates())
		}
		return given
	case listed == nil:
		b.faults.add(campo, codeRequired, "El código %s no está en el catálogo para el %s. Corríjalo o indique el porcentaje.", r.Codigo, day)
	case len(listed.rates) != 1:
		b.faults.add(campo, codeRequired, "El código %s tiene %s; indique cuál corresponde.", r.Codigo, listed.describeRates())
	default:
		return listed.rates[0]
	}
	return decimal.Zero
}

func (r *row) describeRates() string {
	if len(r.rates) == 0 {
		return "varios porcentajes"
	}
	rates := make([]string, len(r.rates))
	for i, rate := range r.rates {
		rates[i] = rate.String() + "%"
	}
	return strings.Join(rates, " o ")
}

// ivaRate settles a withholding of IVA, whose code and percentage imply each other.
func (r *RetenidoRequest) ivaRate(b *builder, at string, day Date) (string, decimal.Decimal) {
	suits := func(listed *row) bool {
		return (r.Codigo == "" || r.Codigo == listed.code) && (!r.Porcentaje.given || r.Porcentaje.value.Equal(listed.rates[0]))
	}
	// Two codes mean 0%, so that percentage implies neither.
	if r.Codigo != "" || r.Porcentaje.value.IsPositive() {
		if listed := b.Catalog.choose(tableRetencionIVA, day, suits); listed != nil {
			return listed.code, listed.rates[0]
		}
	}
	if b.faults.touch(at + ".porcentaje") {
		return "", decimal.Zero
	}
	if listed := b.Catalog.find(tableRetencionIVA, r.Codigo, day); listed != nil {
		b.faults.add(at+".porcentaje", codeConflict, "El código %s retiene el %s del IVA, no el %s%%.", r.Codigo, listed.describeRates(), r.Porcentaje.value)
		return "", decimal.Zero
	}
	var options []string
	for _, code := range b.Catalog.codes(tableRetencionIVA) {
		if listed := b.Catalog.find(tableRetencionIVA, code, day); listed != nil {
			options = append(options, code+" ("+listed.describeRates()+")")
		}
	}
	b.faults.add(at+".codigo", codeValue, "Use uno de estos códigos de retención de IVA, que no son los casilleros del formulario: %s.", strings.Join(options, ", "))
	return "", decimal.Zero
}

// ivaBase takes a part of the document's IVA. No part of it is withheld on twice.
func (r *RetenidoRequest) ivaBase(b *builder, at string, on *withholding, rate decimal.Decimal) Amount {
	base := on.iva
	if r.BaseImponible.given {
		base = r.BaseImponible.amount()
	}
	switch campo, most := at+".base_imponible", on.iva+supplierRounding; {
	case !on.ivaKnown:
	case base > most:
		b.faults.add(campo, codeRange, "La base de una retención de IVA es el IVA del documento, %s, o una parte de él; no su subtotal.", on.iva)
	case rate.IsZero():
	case on.ivaTaken+base > most:
		b.faults.add(campo, codeRange, "Las bases de las retenciones de IVA suman %s, más que el IVA del documento, %s. "+
			"Indique en cada una la parte del IVA que le corresponde.", on.ivaTaken+base, on.iva)
	default:
		on.ivaTaken += base
	}
	return base
}
