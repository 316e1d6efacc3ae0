package sri

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/unavez/unavez/internal/sri/soap"
)

// Message is an error or warning of the SRI. Branch on Codigo: the texts vary.
type Message struct {
	Codigo  string `json:"codigo" xml:"identificador"`
	Tipo    string `json:"tipo" xml:"tipo"` // ERROR or ADVERTENCIA
	Mensaje string `json:"mensaje" xml:"mensaje"`
	Detalle string `json:"detalle" xml:"informacionAdicional"`
}

type envelope struct {
	XMLName xml.Name `xml:"Envelope"`
	Body    struct {
		Fault *struct {
			Text string `xml:"faultstring"`
		} `xml:"Fault"`
		Response struct {
			Reply reply `xml:",any"`
		} `xml:",any"`
	} `xml:"Body"`
}

// reply is the wrapper element of any of the services. Any field may be missing.
type reply struct {
	XMLName xml.Name

	Estado       string `xml:"estado"`
	Comprobantes []struct {
		Clave    string    `xml:"claveAcceso"`
		Messages []Message `xml:"mensajes>mensaje"`
	} `xml:"comprobantes>comprobante"`

	ClaveConsultada string         `xml:"claveAccesoConsultada"`
	Count           string         `xml:"numeroComprobantes"`
	Autorizaciones  []autorizacion `xml:"autorizaciones>autorizacion"`

	Clave              string    `xml:"claveAcceso"`
	EstadoConsulta     string    `xml:"estadoConsulta"`
	EstadoAutorizacion string    `xml:"estadoAutorizacion"`
	Messages           []Message `xml:"mensajes>mensaje"`
}

// readReply finds a service's wrapper in an HTTP reply. It may alter body, and
// keeps no reference to it.
func readReply(service soap.Service, status int, body []byte) (*reply, error) {
	if status/100 == 3 {
		return nil, &Error{Kind: KindRedirect, Text: fmt.Sprintf("El SRI respondió con una redirección (HTTP %d).", status)}
	}
	if len(body) > maxReply {
		return nil, malformed(fmt.Errorf("reply of more than %d bytes", maxReply))
	}
	var env envelope
	err := soap.Unmarshal(legalText(body), &env)
	switch reply := &env.Body.Response.Reply; {
	case err == nil && env.Body.Fault != nil:
		return nil, &Error{KindFault, "El SRI respondió con un error interno.", errors.New(env.Body.Fault.Text)}
	case status != http.StatusOK:
		return nil, &Error{Kind: KindHTTP, Text: fmt.Sprintf("El SRI respondió con un error (HTTP %d).", status)}
	case err != nil:
		return nil, malformed(err)
	case reply.XMLName.Local != service.Wrapper:
		return nil, malformed(errors.New("no " + service.Wrapper))
	default:
		return reply, nil
	}
}

// legalText replaces the bytes that XML forbids. One of them in a message must
// not hide the verdict, since asking again would bring the same reply for ever.
func legalText(body []byte) []byte {
	for i, b := range body {
		if b < ' ' && b != '\n' && b != '\r' && b != '\t' {
			body[i] = ' '
		}
	}
	if utf8.Valid(body) {
		return body
	}
	return bytes.ToValidUTF8(body, []byte("\uFFFD"))
}

// tidy trims the messages and drops those that say nothing.
func tidy(messages []Message) []Message {
	var out []Message
	for _, m := range messages {
		m = Message{strings.TrimSpace(m.Codigo), word(m.Tipo), strings.TrimSpace(m.Mensaje), strings.TrimSpace(m.Detalle)}
		if m.Codigo != "" || m.Mensaje != "" || m.Detalle != "" {
			out = append(out, m)
		}
	}
	return out
}

func hasCode(messages []Message, code string) bool {
	return slices.ContainsFunc(messages, func(m Message) bool { return m.Codigo == code })
}

// word normalises one of the SRI's keywords.
func word(text string) string { return strings.ToUpper(strings.TrimSpace(text)) }

const claveLength = 49

// claveOf returns the clave de acceso of a document, or "" if it shows none.
func claveOf(document []byte) string {
	_, rest, _ := bytes.Cut(document, []byte("<claveAcceso>"))
	if bytes.IndexByte(rest, '<') != claveLength {
		return ""
	}
	return string(rest[:claveLength])
}

// another reports that a reply names a clave and that it is not the one asked
// about. "N/A", nothing and the shorter authorisation numbers of old name none.
func another(named, clave string) bool {
	named = strings.TrimSpace(named)
	return len(named) == claveLength && clave != "" && named != clave
}
