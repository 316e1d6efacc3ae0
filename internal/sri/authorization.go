package sri

import (
	"bytes"
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/unavez/unavez/internal/ecuador"
)

// State is the SRI's verdict on one version of a document.
type State string

// The states of an Authorization.
const (
	Authorized State = "AUTORIZADO"
	Refused    State = "NO AUTORIZADO" // also spelled RECHAZADO
	Processing State = "EN PROCESO"    // or any state that is not known
)

// Authorization is one entry of the authorisation service's reply.
type Authorization struct {
	State       State
	Numero      string    // always set when State is Authorized
	Fecha       time.Time // zero if missing
	Comprobante []byte    // the signed version that was judged; empty if missing
	Messages    []Message
}

type autorizacion struct {
	Estado      string    `xml:"estado"`
	Numero      string    `xml:"numeroAutorizacion"`
	Fecha       string    `xml:"fechaAutorizacion"`
	Comprobante []byte    `xml:"comprobante"`
	Messages    []Message `xml:"mensajes>mensaje"`
}

const codeMalformedClave = "80"

func (r *reply) authorizations(clave string) ([]Authorization, error) {
	if another(r.ClaveConsultada, clave) {
		return nil, mismatch()
	}
	if len(r.Autorizaciones) == 0 && !r.saysZero(clave) {
		return nil, malformed(errors.New("no autorizacion, and no count of zero"))
	}
	list := make([]Authorization, len(r.Autorizaciones))
	for i, entry := range r.Autorizaciones {
		a := Authorization{
			State: state(entry.Estado), Numero: strings.TrimSpace(entry.Numero),
			Comprobante: entry.Comprobante, Messages: tidy(entry.Messages),
		}
		a.Fecha, _ = ecuador.ParseDateTime(entry.Fecha) // zero if it is missing
		switch {
		case another(a.Numero, clave) || another(claveOf(a.Comprobante), clave):
			return nil, mismatch()
		case a.State == Authorized:
			a.Numero = cmp.Or(a.Numero, clave) // they are the same in the offline scheme
		case hasCode(a.Messages, codeMalformedClave):
			return nil, queryRefused()
		}
		list[i] = a
	}
	return list, nil
}

func (r *reply) saysZero(clave string) bool {
	count := strings.TrimSpace(r.Count)
	return count == "0" || count == "" && strings.TrimSpace(r.ClaveConsultada) == clave
}

func state(estado string) State {
	switch State(word(estado)) {
	case Authorized:
		return Authorized
	case Refused, "RECHAZADO":
		return Refused
	default:
		return Processing
	}
}

// AuthorizedXML returns the file that buyers receive: the signed document inside
// its authorisation. The ambiente is "pruebas" or "produccion". A zero fecha is
// left out.
func AuthorizedXML(numero string, fecha time.Time, ambiente string, signed []byte) []byte {
	out := bytes.NewBuffer(make([]byte, 0, len(signed)+512))
	out.WriteString(`<?xml version="1.0" encoding="UTF-8"?>` + "\n<autorizacion><estado>AUTORIZADO</estado>")
	out.WriteString("<numeroAutorizacion>" + escape(numero) + "</numeroAutorizacion>")
	if !fecha.IsZero() {
		out.WriteString("<fechaAutorizacion>" + fecha.In(ecuador.Zone).Format(time.RFC3339) + "</fechaAutorizacion>")
	}
	name := "PRUEBAS"
	if ambiente == "produccion" {
		name = "PRODUCCIÓN"
	}
	out.WriteString("<ambiente>" + name + "</ambiente><comprobante><![CDATA[")
	out.Write(bytes.ReplaceAll(signed, []byte("]]>"), []byte("]]]]><![CDATA[>")))
	out.WriteString("]]></comprobante><mensajes/></autorizacion>\n")
	return out.Bytes()
}
