package simulator

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"

	"github.com/unavez/unavez/internal/sri"
	"github.com/unavez/unavez/internal/sri/soap"
)

// maxRequest leaves room to answer code 26 to a document well over the limit.
const maxRequest = 2 << 20

type envelope struct {
	XMLName xml.Name `xml:"http://schemas.xmlsoap.org/soap/envelope/ Envelope"`
	Body    struct {
		Operation struct {
			XMLName   xml.Name
			Arguments []struct {
				XMLName xml.Name
				Text    []byte `xml:",chardata"`
			} `xml:",any"`
		} `xml:",any"`
	} `xml:"http://schemas.xmlsoap.org/soap/envelope/ Body"`
}

// readArgument returns the text of a call's argument, which the WSDL lets be absent.
func readArgument(w http.ResponseWriter, r *http.Request, service soap.Service) ([]byte, error) {
	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), maxRequest)+bytes.MinRead))
	if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxRequest)); err != nil {
		return nil, fmt.Errorf("reading the request: %w", err)
	}
	var env envelope
	if err := soap.Unmarshal(body.Bytes(), &env); err != nil {
		return nil, fmt.Errorf("not a SOAP 1.1 envelope: %w", err)
	}
	operation := env.Body.Operation
	if name := operation.XMLName; name != (xml.Name{Space: service.Namespace, Local: service.Operation}) {
		return nil, fmt.Errorf("unexpected operation {%s}%s; expected {%s}%s", name.Space, name.Local, service.Namespace, service.Operation)
	}
	var text []byte
	for i, argument := range operation.Arguments {
		if name := argument.XMLName; i > 0 || name != (xml.Name{Local: service.Argument}) {
			return nil, fmt.Errorf("unexpected element {%s}%s; expected one %s, in no namespace", name.Space, name.Local, service.Argument)
		}
		text = argument.Text
	}
	return text, nil
}

// response builds the SOAP reply of a service.
type response struct {
	bytes.Buffer
	service soap.Service
}

func newResponse(service soap.Service) *response {
	r := &response{service: service}
	r.Grow(1024)
	r.raw(soap.Open, "<ns2:", service.Operation, `Response xmlns:ns2="`, service.Namespace, `"><`, service.Wrapper, ">")
	return r
}

func (r *response) end() []byte {
	r.raw("</", r.service.Wrapper, "></ns2:", r.service.Operation, "Response>", soap.Close)
	return r.Bytes()
}

func (r *response) raw(parts ...string) {
	for _, part := range parts {
		r.WriteString(part)
	}
}

// escaper escapes as the SRI does: quotes and line feeds stay as they are.
var escaper = strings.NewReplacer("<", "&lt;", ">", "&gt;", "&", "&amp;", "\r", "&#xD;")

// field writes an element, unless its text is empty.
func (r *response) field(name, text string) {
	if text != "" {
		r.raw("<", name, ">", escaper.Replace(text), "</", name, ">")
	}
}

func (r *response) message(m *sri.Message) {
	r.raw("<mensajes><mensaje>")
	r.field("identificador", m.Codigo)
	r.field("mensaje", m.Mensaje)
	r.field("informacionAdicional", m.Detalle)
	r.field("tipo", m.Tipo)
	r.raw("</mensaje></mensajes>")
}

func write(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // the client may have left
}

func writeFault(w http.ResponseWriter, code, text string) {
	var r response
	r.raw(soap.Open, "<soap:Fault>")
	r.field("faultcode", code)
	r.field("faultstring", strings.ToValidUTF8(text, "?"))
	r.raw("</soap:Fault>", soap.Close)
	write(w, http.StatusInternalServerError, soap.ContentType, r.Bytes())
}

func serverFault(w http.ResponseWriter) {
	writeFault(w, "soap:Server", "java.lang.IllegalStateException: simulated failure")
}

// redirect points at a loopback port that is not served, so that a client which
// wrongly follows it fails without leaving its machine.
func redirect(w http.ResponseWriter) {
	w.Header().Set("Location", "https://127.0.0.1:1/")
	write(w, http.StatusFound, "text/html", []byte("<html><body><h1>Found</h1></body></html>"))
}

func errorPage(w http.ResponseWriter) {
	write(w, http.StatusOK, "text/html; charset=utf-8", []byte("<html><body><h1>Servicio no disponible</h1><hr></body></html>"))
}

// reset ends the connection with a TCP reset and no reply.
func reset(w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler) // HTTP/2 has streams to reset instead
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0) // if this fails the close is merely orderly
	}
	_ = conn.Close()
}
