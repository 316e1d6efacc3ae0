// Package soap holds what the SRI client and the simulator share of the wire
// format: the names of the three services and a quick reader of envelopes.
package soap

// ContentType is the media type of SOAP 1.1 requests and replies.
const ContentType = "text/xml; charset=utf-8"

// EnvelopeNamespace is the namespace of SOAP 1.1.
const EnvelopeNamespace = "http://schemas.xmlsoap.org/soap/envelope/"

// Open and Close surround the body of a message.
const (
	Open  = `<soap:Envelope xmlns:soap="` + EnvelopeNamespace + `"><soap:Body>`
	Close = `</soap:Body></soap:Envelope>`
)

// Service names one of the SRI's web services and its only operation that
// concerns single documents (ficha técnica, sections 7 and 8).
type Service struct {
	Path      string // last segment of the URL
	Namespace string // of the operation element; its children have none
	Operation string
	Argument  string // the operation's only child
	Wrapper   string // the only child of the response element
}

// The SRI's services.
var (
	Reception = Service{
		Path: "RecepcionComprobantesOffline", Namespace: "http://ec.gob.sri.ws.recepcion",
		Operation: "validarComprobante", Argument: "xml", Wrapper: "RespuestaRecepcionComprobante",
	}
	Authorization = Service{
		Path: "AutorizacionComprobantesOffline", Namespace: "http://ec.gob.sri.ws.autorizacion",
		Operation: "autorizacionComprobante", Argument: "claveAccesoComprobante", Wrapper: "RespuestaAutorizacionComprobante",
	}
	Status = Service{
		Path: "ConsultaComprobante", Namespace: "http://ec.gob.sri.ws.consultas",
		Operation: "consultarEstadoAutorizacionComprobante", Argument: "claveAcceso", Wrapper: "EstadoAutorizacionComprobante",
	}
)
