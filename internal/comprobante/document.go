package comprobante

import (
	"cmp"
	"encoding/xml"
	"fmt"
)

// Document is a comprobante as its XML has it: every value is the text of its
// element, dates day first, and "" where the element is absent. Fields stand in
// the schemas' order, which is the order in which they are written.
type Document struct {
	XMLName        xml.Name
	ID             string         `xml:"id,attr"`
	Version        string         `xml:"version,attr"`
	InfoTributaria InfoTributaria `xml:"infoTributaria"`

	// Exactly one of these six is set.
	Factura           *InfoFactura           `xml:"infoFactura"`
	NotaCredito       *InfoNotaCredito       `xml:"infoNotaCredito"`
	Retencion         *InfoRetencion         `xml:"infoCompRetencion"`
	NotaDebito        *InfoNotaDebito        `xml:"infoNotaDebito"`
	GuiaRemision      *InfoGuiaRemision      `xml:"infoGuiaRemision"`
	LiquidacionCompra *InfoLiquidacionCompra `xml:"infoLiquidacionCompra"`

	// Detalles are the lines of a factura, nota de crédito or liquidación.
	Detalles      []Detalle        `xml:"detalles>detalle"`
	DocsSustento  []DocSustento    `xml:"docsSustento>docSustento"`
	Motivos       []Motivo         `xml:"motivos>motivo"`
	Destinatarios []Destinatario   `xml:"destinatarios>destinatario"`
	InfoAdicional []CampoAdicional `xml:"infoAdicional>campoAdicional"`
}

// Read reads the XML of one of our comprobantes, signed or not.
func Read(data []byte) (*Document, error) {
	var d Document
	if err := xml.Unmarshal(data, &d); err != nil {
		return nil, fmt.Errorf("reading a comprobante: %w", err)
	}
	tipo := d.Tipo()
	described := map[Tipo]bool{
		Factura: d.Factura != nil, NotaCredito: d.NotaCredito != nil, Retencion: d.Retencion != nil,
		NotaDebito: d.NotaDebito != nil, GuiaRemision: d.GuiaRemision != nil, LiquidacionCompra: d.LiquidacionCompra != nil,
	}
	if !described[tipo] || d.XMLName.Local != tipos[tipo].root {
		return nil, fmt.Errorf("<%.40s> with codDoc %.4q is not a comprobante", d.XMLName.Local, d.InfoTributaria.CodDoc)
	}
	return &d, nil
}

// Tipo is the kind of comprobante that d is.
func (d *Document) Tipo() Tipo { return tipoOf(d.InfoTributaria.CodDoc) }

// Numero is the printed number, "001-001-000000001".
func (d *Document) Numero() string {
	return d.InfoTributaria.Estab + "-" + d.InfoTributaria.PtoEmi + "-" + d.InfoTributaria.Secuencial
}

// InfoTributaria identifies the issuer and the comprobante.
type InfoTributaria struct {
	Ambiente           string `xml:"ambiente"`
	TipoEmision        string `xml:"tipoEmision"`
	RazonSocial        string `xml:"razonSocial"`
	NombreComercial    string `xml:"nombreComercial"`
	RUC                string `xml:"ruc"`
	ClaveAcceso        string `xml:"claveAcceso"`
	CodDoc             string `xml:"codDoc"`
	Estab              string `xml:"estab"`
	PtoEmi             string `xml:"ptoEmi"`
	Secuencial         string `xml:"secuencial"`
	DirMatriz          string `xml:"dirMatriz"`
	AgenteRetencion    string `xml:"agenteRetencion"`
	ContribuyenteRimpe string `xml:"contribuyenteRimpe"`
}

// Emision opens the header of every type but the guía.
type Emision struct {
	FechaEmision       string `xml:"fechaEmision"`
	DirEstablecimiento string `xml:"dirEstablecimiento"`
}

// Contribuyente is the issuer's standing with the SRI.
type Contribuyente struct {
	ContribuyenteEspecial string `xml:"contribuyenteEspecial"`
	ObligadoContabilidad  string `xml:"obligadoContabilidad"`
}

// InfoFactura is the header of a factura.
type InfoFactura struct {
	Emision
	Contribuyente
	TipoIdentificacion string          `xml:"tipoIdentificacionComprador"`
	GuiaRemision       string          `xml:"guiaRemision"`
	RazonSocial        string          `xml:"razonSocialComprador"`
	Identificacion     string          `xml:"identificacionComprador"`
	Direccion          string          `xml:"direccionComprador"`
	TotalSinImpuestos  string          `xml:"totalSinImpuestos"`
	TotalDescuento     string          `xml:"totalDescuento"`
	Impuestos          []TotalImpuesto `xml:"totalConImpuestos>totalImpuesto"`
	Propina            string          `xml:"propina"`
	ImporteTotal       string          `xml:"importeTotal"`
	Moneda             string          `xml:"moneda"`
	Placa              string          `xml:"placa"`
	Pagos              []Pago          `xml:"pagos>pago"`
}

// InfoLiquidacionCompra is the header of a liquidación de compra.
type InfoLiquidacionCompra struct {
	Emision
	Contribuyente
	TipoIdentificacion string          `xml:"tipoIdentificacionProveedor"`
	RazonSocial        string          `xml:"razonSocialProveedor"`
	Identificacion     string          `xml:"identificacionProveedor"`
	Direccion          string          `xml:"direccionProveedor"`
	TotalSinImpuestos  string          `xml:"totalSinImpuestos"`
	TotalDescuento     string          `xml:"totalDescuento"`
	Impuestos          []TotalImpuesto `xml:"totalConImpuestos>totalImpuesto"`
	ImporteTotal       string          `xml:"importeTotal"`
	Moneda             string          `xml:"moneda"`
	Pagos              []Pago          `xml:"pagos>pago"`
}

// InfoNota is how the headers of both notes begin.
type InfoNota struct {
	Emision
	TipoIdentificacion string `xml:"tipoIdentificacionComprador"`
	RazonSocial        string `xml:"razonSocialComprador"`
	Identificacion     string `xml:"identificacionComprador"`
	Contribuyente
	CodDocModificado        string `xml:"codDocModificado"`
	NumDocModificado        string `xml:"numDocModificado"`
	FechaEmisionDocSustento string `xml:"fechaEmisionDocSustento"`
	TotalSinImpuestos       string `xml:"totalSinImpuestos"`
}

// InfoNotaCredito is the header of a nota de crédito. Its totals have no Tarifa.
type InfoNotaCredito struct {
	InfoNota
	ValorModificacion string          `xml:"valorModificacion"`
	Moneda            string          `xml:"moneda"`
	Impuestos         []TotalImpuesto `xml:"totalConImpuestos>totalImpuesto"`
	Motivo            string          `xml:"motivo"`
}

// InfoNotaDebito is the header of a nota de débito.
type InfoNotaDebito struct {
	InfoNota
	Impuestos  []Impuesto `xml:"impuestos>impuesto"`
	ValorTotal string     `xml:"valorTotal"`
	Pagos      []Pago     `xml:"pagos>pago"`
}

// Motivo is one charge of a nota de débito.
type Motivo struct {
	Razon string `xml:"razon"`
	Valor string `xml:"valor"`
}

// Detalle is one line. A nota de crédito and a guía call its two codes interno
// and adicional, and a guía has no prices.
type Detalle struct {
	CodigoPrincipal        string         `xml:"codigoPrincipal"`
	CodigoAuxiliar         string         `xml:"codigoAuxiliar"`
	CodigoInterno          string         `xml:"codigoInterno"`
	CodigoAdicional        string         `xml:"codigoAdicional"`
	Descripcion            string         `xml:"descripcion"`
	UnidadMedida           string         `xml:"unidadMedida"`
	Cantidad               string         `xml:"cantidad"`
	PrecioUnitario         string         `xml:"precioUnitario"`
	Descuento              string         `xml:"descuento"`
	PrecioTotalSinImpuesto string         `xml:"precioTotalSinImpuesto"`
	DetallesAdicionales    []DetAdicional `xml:"detallesAdicionales>detAdicional"`
	Impuestos              []Impuesto     `xml:"impuestos>impuesto"`
}

// Codigos returns the line's two codes, whichever names its type gives them.
func (d Detalle) Codigos() (principal, auxiliar string) {
	return cmp.Or(d.CodigoPrincipal, d.CodigoInterno), cmp.Or(d.CodigoAuxiliar, d.CodigoAdicional)
}

// DetAdicional is a free name and value on a line.
type DetAdicional struct {
	Nombre string `xml:"nombre,attr"`
	Valor  string `xml:"valor,attr"`
}

// Impuesto is a tax on a line, or on a whole nota de débito.
type Impuesto struct {
	Codigo           string `xml:"codigo"`
	CodigoPorcentaje string `xml:"codigoPorcentaje"`
	Tarifa           string `xml:"tarifa"`
	BaseImponible    string `xml:"baseImponible"`
	Valor            string `xml:"valor"`
}

// TotalImpuesto is the total of one rate. Only IVA has a Tarifa.
type TotalImpuesto struct {
	Codigo           string `xml:"codigo"`
	CodigoPorcentaje string `xml:"codigoPorcentaje"`
	BaseImponible    string `xml:"baseImponible"`
	Tarifa           string `xml:"tarifa"`
	Valor            string `xml:"valor"`
}

// Pago is one payment.
type Pago struct {
	FormaPago    string `xml:"formaPago"`
	Total        string `xml:"total"`
	Plazo        string `xml:"plazo"`
	UnidadTiempo string `xml:"unidadTiempo"`
}

// CampoAdicional is a free name and value on the comprobante.
type CampoAdicional struct {
	Nombre string `xml:"nombre,attr"`
	Valor  string `xml:",chardata"`
}
