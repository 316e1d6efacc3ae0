package simulator

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/unavez/unavez/internal/sri"
	"github.com/unavez/unavez/internal/sri/soap"
)

const (
	maxDocument = 320_000
	claveLength = 49
)

// document holds what the checks need of any of the six types.
type document struct {
	signed []byte

	XMLName xml.Name
	ID      string `xml:"id,attr"`
	Version string `xml:"version,attr"`
	Issuer  struct {
		Ambiente    string `xml:"ambiente"`
		TipoEmision string `xml:"tipoEmision"`
		RazonSocial string `xml:"razonSocial"`
		RUC         string `xml:"ruc"`
		Clave       string `xml:"claveAcceso"`
		CodDoc      string `xml:"codDoc"`
		Estab       string `xml:"estab"`
		PtoEmi      string `xml:"ptoEmi"`
		Secuencial  string `xml:"secuencial"`
		DirMatriz   string `xml:"dirMatriz"`
	} `xml:"infoTributaria"`

	Factura     *header `xml:"infoFactura"`
	Liquidacion *header `xml:"infoLiquidacionCompra"`
	NotaCredito *header `xml:"infoNotaCredito"`
	NotaDebito  *header `xml:"infoNotaDebito"`
	Guia        *header `xml:"infoGuiaRemision"`
	Retencion   *header `xml:"infoCompRetencion"`

	Lines         []line     `xml:"detalles>detalle"`
	Motivos       []amount   `xml:"motivos>motivo>valor"`
	Goods         []amount   `xml:"destinatarios>destinatario>detalles>detalle>cantidad"`
	Sustentos     []sustento `xml:"docsSustento>docSustento"`
	Retained      []amount   `xml:"retenciones>retencion>valor"`
	ThirdParty    []amount   `xml:"otrosRubrosTerceros>rubro>total"`
	InfoAdicional []struct {
		Name string `xml:"nombre,attr"`
		Text string `xml:",chardata"`
	} `xml:"infoAdicional>campoAdicional"`
}

// header is the block that follows infoTributaria. Each type names the other
// party and the total in its own way, and fills only its own fields.
type header struct {
	Fecha       string `xml:"fechaEmision"`
	FechaInicio string `xml:"fechaIniTransporte"`
	FechaFin    string `xml:"fechaFinTransporte"`

	TipoComprador     string `xml:"tipoIdentificacionComprador"`
	Comprador         string `xml:"identificacionComprador"`
	TipoProveedor     string `xml:"tipoIdentificacionProveedor"`
	Proveedor         string `xml:"identificacionProveedor"`
	TipoRetenido      string `xml:"tipoIdentificacionSujetoRetenido"`
	Retenido          string `xml:"identificacionSujetoRetenido"`
	ClaseRetenido     string `xml:"tipoSujetoRetenido"`
	TipoTransportista string `xml:"tipoIdentificacionTransportista"`
	Transportista     string `xml:"rucTransportista"`

	Subtotal       amount   `xml:"totalSinImpuestos"`
	Descuento      *amount  `xml:"totalDescuento"`
	Totals         []tax    `xml:"totalConImpuestos>totalImpuesto"`
	DebitTaxes     []tax    `xml:"impuestos>impuesto"`
	Compensaciones []amount `xml:"compensaciones>compensacion>valor"`
	Propina        amount   `xml:"propina"`
	Flete          amount   `xml:"fleteInternacional"`
	Seguro         amount   `xml:"seguroInternacional"`
	Aduana         amount   `xml:"gastosAduaneros"`
	Transporte     amount   `xml:"gastosTransporteOtros"`

	ImporteTotal      *amount `xml:"importeTotal"`
	ValorModificacion *amount `xml:"valorModificacion"`
	ValorTotal        *amount `xml:"valorTotal"`
}

type line struct {
	Cantidad  amount `xml:"cantidad"`
	Precio    amount `xml:"precioUnitario"`
	Descuento amount `xml:"descuento"`
	Net       amount `xml:"precioTotalSinImpuesto"`
	Taxes     []tax  `xml:"impuestos>impuesto"`
}

type tax struct {
	Codigo     string  `xml:"codigo"`
	Porcentaje string  `xml:"codigoPorcentaje"`
	Tarifa     *amount `xml:"tarifa"`
	Descuento  amount  `xml:"descuentoAdicional"`
	Base       amount  `xml:"baseImponible"`
	Valor      amount  `xml:"valor"`
	Devolucion amount  `xml:"valorDevolucionIva"`
}

type sustento struct {
	Taxes []struct {
		Codigo string `xml:"codImpuestoDocSustento"`
		Base   amount `xml:"baseImponible"`
		Tarifa amount `xml:"tarifa"`
		Valor  amount `xml:"valorImpuesto"`
	} `xml:"impuestosDocSustento>impuestoDocSustento"`
	Retenciones []struct {
		Base       amount `xml:"baseImponible"`
		Porcentaje amount `xml:"porcentajeRetener"`
		Valor      amount `xml:"valorRetenido"`
	} `xml:"retenciones>retencion"`
}

// amount is a number as the schemas allow it: no sign, exponent or comma.
type amount struct{ decimal.Decimal }

func (a *amount) UnmarshalText(text []byte) error {
	const maxLength = 32
	number := strings.TrimSpace(string(text))
	if len(number) > maxLength || strings.Trim(number, "0123456789.") != "" || a.Decimal.UnmarshalText([]byte(number)) != nil {
		return fmt.Errorf("%.40q no es un número sin signo y con punto decimal", number)
	}
	return nil
}

// parse reads a document as far as its clave. With trust it leaves out the
// signature, which is most of the bytes.
func parse(signed []byte, trust bool) (*document, *sri.Message) {
	text := signed
	if start, end := bytes.Index(text, []byte("<ds:Signature ")), bytes.LastIndex(text, []byte("</")); trust && 0 < start && start < end {
		text = slices.Concat(text[:start], text[end:])
	}
	d := &document{signed: signed}
	if err := soap.Unmarshal(text, d); err != nil {
		return nil, problem("35", "No se pudo leer el comprobante: %q.", err.Error())
	}
	if !isDigits(d.Issuer.Clave, claveLength) {
		return nil, problem("35", "claveAcceso debe tener 49 dígitos.")
	}
	return d, nil
}

func (d *document) production() bool { return d.Issuer.Ambiente == "2" || d.Issuer.Clave[23] == '2' }

func (d *document) numero() string {
	return d.Issuer.Estab + "-" + d.Issuer.PtoEmi + "-" + d.Issuer.Secuencial
}

// header returns the block of the document's own type, or nil.
func (d *document) header() *header { return kinds[d.XMLName.Local].header(d) }

func (h *header) total() *amount { return cmp.Or(h.ImporteTotal, h.ValorModificacion, h.ValorTotal) }

func (h *header) party() (tipo, id string) {
	return cmp.Or(h.TipoComprador, h.TipoProveedor, h.TipoRetenido, h.TipoTransportista),
		cmp.Or(h.Comprador, h.Proveedor, h.Retenido, h.Transportista)
}

func isDigits(text string, length int) bool {
	return len(text) == length && strings.Trim(text, "0123456789") == ""
}
