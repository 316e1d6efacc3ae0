package comprobante

import (
	"reflect"
	"strconv"
	"strings"

	"github.com/unavez/unavez/internal/jsontree"
)

// Common holds the members of every request body.
type Common struct {
	Referencia      string `json:"referencia" maxLength:"255" doc:"Su propio identificador, como el número de pedido. Sirve para buscar; no es único ni va al SRI."`
	Establecimiento string `json:"establecimiento" format:"serie" doc:"Establecimiento, de 001 a 999. Por omisión, el de la clave de API o 001."`
	PuntoEmision    string `json:"punto_emision" format:"serie" doc:"Punto de emisión, de 001 a 999. Por omisión, el de la clave de API o 001."`
	ReemplazaA      string `json:"reemplaza_a" doc:"Id del comprobante rechazado al que este reemplaza."`
	FechaEmision    Date   `json:"fecha_emision" doc:"2027-01-31 o 31/01/2027. Por omisión, hoy en Ecuador. Nunca futura, y como mucho de hace 7 días."`
	Party
	InfoAdicional Pairs `json:"info_adicional" maxItems:"15" doc:"Nombres y textos que se imprimen en el RIDE; hasta 15, contando las leyendas del emisor."`
}

func (c *Common) common() *Common { return c }

// body is a request struct. Its build must leave it unchanged.
type body interface {
	common() *Common
	build(b *builder)
}

// Request is a body that has been read and normalised, and not yet judged.
type Request struct {
	tipo Tipo
	// body is nil if what was sent is not an object.
	body   body
	faults Faults
}

// Parse reads a request body. What is wrong with it is reported by Build.
func Parse(tipo Tipo, tree jsontree.Value) *Request {
	into := reflect.New(RequestType(tipo))
	d := decoder{path: make([]step, 0, 6)}
	if d.object(tree, into.Elem(), bodyMembers[tipo]) != nil {
		return &Request{tipo: tipo, faults: Faults{{"", codeType, "El cuerpo debe ser un objeto JSON: {…}."}}}
	}
	return &Request{tipo: tipo, body: into.Interface().(body), faults: d.faults}
}

// FacturaID is the factura_id of a nota de crédito, or "".
func (r *Request) FacturaID() string {
	if note, ok := r.body.(*NotaCreditoRequest); ok {
		return note.FacturaID
	}
	return ""
}

// ModifiedFactura is the factura in a nota de crédito's documento_modificado. The secuencial is zero if there is none.
func (r *Request) ModifiedFactura() (series Series, secuencial int64, fecha Date) {
	note, ok := r.body.(*NotaCreditoRequest)
	if !ok || note.DocumentoModificado == nil || codDocOf(note.DocumentoModificado.TipoDocumento) != Factura.CodDoc() {
		return series, 0, ""
	}
	numero := note.DocumentoModificado.Numero // clean, or empty if it is at fault
	dash := strings.LastIndexByte(numero, '-')
	series, _ = ParseSeries(numero[:max(dash, 0)])
	secuencial, _ = strconv.ParseInt(numero[dash+1:], 10, 64)
	return series, secuencial, note.DocumentoModificado.FechaEmision
}

// ReemplazaA is the id of the rejected comprobante that this one replaces, or "".
func (r *Request) ReemplazaA() string {
	if r.body == nil {
		return ""
	}
	return r.body.common().ReemplazaA
}
