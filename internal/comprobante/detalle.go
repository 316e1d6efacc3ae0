package comprobante

import (
	"cmp"
	"strings"

	"github.com/shopspring/decimal"
)

// ItemRequest describes what is sold, bought or carried.
type ItemRequest struct {
	CodigoPrincipal     string `json:"codigo_principal" maxLength:"25" doc:"Código del bien o servicio."`
	CodigoAuxiliar      string `json:"codigo_auxiliar" maxLength:"25" doc:"Segundo código, como los que el SRI exige para materiales de construcción y transporte."`
	Descripcion         string `json:"descripcion" required:"true" doc:"Descripción del bien o servicio."`
	Cantidad            Number `json:"cantidad" required:"true" positive:"true" decimals:"6" doc:"Cantidad, con hasta 6 decimales."`
	DetallesAdicionales Pairs  `json:"detalles_adicionales" maxItems:"3" doc:"Hasta 3 nombres y textos, como lote o talla."`
}

// DetalleRequest is a line with a price.
type DetalleRequest struct {
	ItemRequest
	UnidadMedida        string         `json:"unidad_medida" maxLength:"50" doc:"Unidad de la cantidad, como kg. Una nota de crédito no la muestra."`
	PrecioUnitario      Number         `json:"precio_unitario" required:"true" decimals:"6" doc:"Precio de una unidad, con hasta 6 decimales; sin impuestos, salvo con precios_incluyen_iva."`
	Descuento           Number         `json:"descuento" doc:"Descuento de toda la línea, en dólares."`
	DescuentoPorcentaje Number         `json:"descuento_porcentaje" decimals:"6" maximum:"100" doc:"Descuento de la línea en porcentaje, en lugar de descuento."`
	TarifaIVA           Tarifa         `json:"tarifa_iva" required:"true" doc:"Porcentaje de IVA vigente en la fecha, como 15 o 0, o bien exento o no_objeto."`
	ICE                 *ICERequest    `json:"ice" doc:"Impuesto a los consumos especiales de la línea. No cabe en una liquidación de compra."`
	IRBPNR              *IRBPNRRequest `json:"irbpnr" doc:"Impuesto a las botellas plásticas de la línea. No cabe en una liquidación de compra."`
}

// ICERequest is a line's ICE. Its rates change too often to catalogue.
type ICERequest struct {
	Codigo        string `json:"codigo" required:"true" format:"codigo_ice" doc:"Código del ICE, como 3031."`
	Tarifa        Number `json:"tarifa" maximum:"999" doc:"Porcentaje, si el ICE es ad valorem."`
	Valor         Number `json:"valor" doc:"ICE de toda la línea en dólares, si es específico o mixto; en lugar de tarifa."`
	BaseImponible Number `json:"base_imponible" doc:"Base del ICE, si no es el neto de la línea."`
}

// IRBPNRRequest is a line's tax on plastic bottles.
type IRBPNRRequest struct {
	Botellas Number `json:"botellas" decimals:"0" positive:"true" doc:"Botellas de toda la línea. Por omisión, la cantidad."`
	Tarifa   Number `json:"tarifa" maximum:"99" doc:"Dólares por botella. Por omisión, la del catálogo."`
}

func (s *sale) detalles() []Detalle {
	detalles := make([]Detalle, len(s.lines))
	for i := range s.lines {
		l := &s.lines[i]
		d := l.detalle()
		d.UnidadMedida, d.PrecioUnitario = l.UnidadMedida, measure(l.price)
		d.Descuento, d.PrecioTotalSinImpuesto = l.discount.String(), l.net.String()
		d.Impuestos = []Impuesto{{CodigoIVA, l.iva.code, l.iva.percent, l.ivaBase.String(), l.ivaValue.String()}}
		if l.ICE != nil {
			d.Impuestos = append(d.Impuestos, Impuesto{CodigoICE, l.ICE.Codigo, cmp.Or(l.ICE.Tarifa.text(), "0"), l.iceBase.String(), l.iceValue.String()})
		}
		if l.IRBPNR != nil {
			d.Impuestos = append(d.Impuestos, Impuesto{CodigoIRBPNR, l.bottles.code, l.bottles.rate.String(), l.bottles.count.String(), l.bottles.value.String()})
		}
		detalles[i] = d
	}
	return detalles
}

func (r *ItemRequest) detalle() Detalle {
	d := Detalle{CodigoPrincipal: r.CodigoPrincipal, CodigoAuxiliar: r.CodigoAuxiliar, Descripcion: r.Descripcion, Cantidad: measure(r.Cantidad.value)}
	for _, pair := range r.DetallesAdicionales {
		d.DetallesAdicionales = append(d.DetallesAdicionales, DetAdicional(pair))
	}
	return d
}

// withInternalCodes gives a line the shape it has in a nota de crédito or a guía.
func (d Detalle) withInternalCodes() Detalle {
	d.CodigoInterno, d.CodigoAdicional = d.Codigos()
	d.CodigoPrincipal, d.CodigoAuxiliar, d.UnidadMedida = "", "", ""
	return d
}

// measure writes a quantity or a unit price with two to six decimals.
func measure(value decimal.Decimal) string {
	if value.Exponent() >= -2 {
		return round(value).String()
	}
	text := value.StringFixed(6)
	return text[:max(len(strings.TrimRight(text, "0")), len(text)-4)]
}

// percent is the rate of IVA as the XML has it, and "" for another tax.
func (t TaxTotal) percent() string {
	if t.Tarifa == exento || t.Tarifa == noObjeto {
		return "0"
	}
	return string(t.Tarifa)
}

func totalImpuestos(taxes []TaxTotal) []TotalImpuesto {
	totals := make([]TotalImpuesto, len(taxes))
	for i, t := range taxes {
		totals[i] = TotalImpuesto{t.Codigo, t.CodigoPorcentaje, t.Base.String(), t.percent(), t.Valor.String()}
	}
	return totals
}
