// Package wire is the JSON that clients read: comprobantes, errors and the rest.
// The OpenAPI description is generated from these types and their doc tags.
package wire

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/ecuador"
	"github.com/unavez/unavez/internal/sri"
	"github.com/unavez/unavez/internal/store"
)

// Comprobante is an issued document.
type Comprobante struct {
	ID                 string               `json:"id" doc:"Identificador del comprobante: cmp_…"`
	Tipo               comprobante.Tipo     `json:"tipo"`
	Estado             store.Estado         `json:"estado" doc:"Todos son finales, salvo PENDIENTE y EN_PROCESO."`
	Ambiente           comprobante.Ambiente `json:"ambiente"`
	Numero             string               `json:"numero" doc:"Establecimiento, punto de emisión y secuencial: 001-001-000000001."`
	ClaveAcceso        string               `json:"clave_acceso" doc:"Los 49 dígitos. No cambia nunca."`
	FechaEmision       comprobante.Date     `json:"fecha_emision"`
	Referencia         *string              `json:"referencia"`
	IdempotencyKey     *string              `json:"idempotency_key" doc:"La clave con la que se emitió. Se conserva aunque haya vencido."`
	PosibleDuplicadoDe *string              `json:"posible_duplicado_de" doc:"El comprobante que la misma clave, ya vencida, emitió con el mismo cuerpo."`
	Identificacion     string               `json:"identificacion"`
	RazonSocial        string               `json:"razon_social"`
	Totales            comprobante.Totales  `json:"totales"`
	Autorizacion       *Autorizacion        `json:"autorizacion" doc:"Es null hasta que el SRI lo autoriza."`
	Mensajes           []Mensaje            `json:"mensajes" doc:"Errores y advertencias del SRI."`
	Advertencias       []comprobante.Fault  `json:"advertencias" doc:"Advertencias de unavez."`
	CreadoEn           time.Time            `json:"creado_en"`
}

// Autorizacion is the SRI's authorisation.
type Autorizacion struct {
	Numero string    `json:"numero"`
	Fecha  time.Time `json:"fecha"`
}

// Mensaje is a message of the SRI, with advice.
type Mensaje struct {
	sri.Message
	QueHacer string `json:"que_hacer" doc:"Qué hacer ante este mensaje."`
}

// NewComprobante shows a stored comprobante.
func NewComprobante(c *store.Comprobante) Comprobante {
	clave := c.ParsedClave()
	view := Comprobante{
		ID: c.PublicID, Tipo: c.Tipo, Estado: c.Estado, Ambiente: clave.Ambiente,
		Numero: clave.Series.Numero(c.Secuencial), ClaveAcceso: c.Clave, FechaEmision: c.Fecha,
		Referencia: OrNull(c.Summary.Referencia), IdempotencyKey: OrNull(c.IdempotencyKey), PosibleDuplicadoDe: OrNull(c.DuplicateOf),
		Identificacion: c.Summary.Identificacion, RazonSocial: c.Summary.RazonSocial,
		Totales: c.Summary.Totales, Advertencias: c.Summary.Advertencias, CreadoEn: Time(c.CreatedAt),
	}
	if c.Estado.WasAuthorized() {
		// In the offline scheme the clave is also the number of the authorisation.
		view.Autorizacion = &Autorizacion{Numero: c.Clave, Fecha: Time(c.AuthorizedAt)}
	}
	for _, message := range c.Mensajes {
		view.Mensajes = append(view.Mensajes, Mensaje{message, sri.Advice(message)})
	}
	return view
}

// Pagina is a page of comprobantes.
type Pagina struct {
	Datos     []Comprobante `json:"datos"`
	Siguiente *string       `json:"siguiente" doc:"El cursor de la página siguiente, o null en la última."`
}

// Evento is a line of a comprobante's history.
type Evento struct {
	Fecha   time.Time     `json:"fecha"`
	Estado  *store.Estado `json:"estado" doc:"El estado al que pasó, o null si fue un intento que no lo cambió."`
	Detalle string        `json:"detalle"`
}

// Eventos is a comprobante's history, oldest first.
type Eventos struct {
	Datos []Evento `json:"datos"`
}

var stateDetails = map[store.Estado]string{
	store.Pendiente:    "Guardado con su número y su clave de acceso.",
	store.EnProceso:    "Firmado; empieza el envío al SRI.",
	store.Autorizado:   "El SRI lo autorizó.",
	store.Devuelto:     "El SRI lo devolvió.",
	store.NoAutorizado: "El SRI no lo autorizó.",
	store.Anulado:      "Consta como anulado en el SRI.",
}

// NewEventos shows a history.
func NewEventos(events []store.Event) Eventos {
	var view Eventos
	for _, event := range events {
		if event.Detail == "" {
			event.Detail = stateDetails[event.Estado]
		}
		view.Datos = append(view.Datos, Evento{Time(event.At), OrNull(event.Estado), event.Detail})
	}
	return view
}

// Validacion is the result of validating a body.
type Validacion struct {
	Totales      comprobante.Totales `json:"totales"`
	Advertencias []comprobante.Fault `json:"advertencias"`
}

// Cuenta is the company and environment of an API key.
type Cuenta struct {
	RUC         string               `json:"ruc"`
	RazonSocial string               `json:"razon_social"`
	Ambiente    comprobante.Ambiente `json:"ambiente"`
	Creditos    *int64               `json:"creditos" doc:"Los créditos que quedan, o null si no hay límite."`
	Certificado Certificado          `json:"certificado"`
}

// Certificado describes the signing certificate.
type Certificado struct {
	VenceEn time.Time `json:"vence_en"`
}

// Time is an instant as clients see it: in Ecuador's zone, to the second.
func Time(t database.Time) time.Time { return t.Time().Truncate(time.Second).In(ecuador.Zone) }

// OrNull makes empty text a JSON null.
func OrNull[T ~string](text T) *T {
	if text == "" {
		return nil
	}
	return &text
}

// Encode returns the JSON of one of our own types, which cannot fail.
func Encode(value any) []byte {
	body, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err)
	}
	return body
}
