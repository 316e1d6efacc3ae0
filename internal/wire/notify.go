package wire

import (
	"time"

	"github.com/unavez/unavez/internal/store"
)

// WebhookRequest is the body of POST /webhooks.
type WebhookRequest struct {
	URL     string   `json:"url" required:"true" maxLength:"2000" doc:"Dirección http o https que recibe los eventos."`
	Eventos []string `json:"eventos" maxItems:"20" enum:"comprobante.autorizado,comprobante.devuelto,comprobante.no_autorizado,comprobante.anulado,certificado.por_vencer" doc:"Los tipos de evento que se desean; si falta, todos."`
}

// Webhook is an address that is told of events.
type Webhook struct {
	ID       string            `json:"id" doc:"Identificador del webhook: wh_…"`
	URL      string            `json:"url" doc:"La dirección, con el usuario y la contraseña ocultos si los lleva."`
	Eventos  []store.EventType `json:"eventos" doc:"Los tipos de evento que recibe."`
	CreadoEn time.Time         `json:"creado_en"`
}

// NewWebhook shows a stored webhook.
func NewWebhook(w *store.Webhook) Webhook {
	view := Webhook{ID: w.PublicID, URL: w.URL, Eventos: w.Events, CreadoEn: Time(w.CreatedAt)}
	if len(view.Eventos) == 0 {
		view.Eventos = store.EventTypes
	}
	return view
}

// WebhookConSecreto is the answer to creating a webhook or rotating its secret.
type WebhookConSecreto struct {
	Webhook
	Secreto string `json:"secreto" doc:"Secreto para verificar las firmas: whsec_… No se vuelve a mostrar."`
}

// Webhooks is all of an account's webhooks, oldest first.
type Webhooks struct {
	Datos []Webhook `json:"datos"`
}

// Notificacion is the body that a webhook receives. Data is a Comprobante or a CertificadoPorVencer.
type Notificacion[T any] struct {
	Type      store.EventType `json:"type" doc:"El tipo de evento."`
	Timestamp time.Time       `json:"timestamp" doc:"Cuándo ocurrió; no cambia en los reintentos."`
	Data      T               `json:"data" doc:"El objeto tal como estaba cuando ocurrió."`
}

// CertificadoPorVencer is the data of certificado.por_vencer.
type CertificadoPorVencer struct {
	RUC         string    `json:"ruc"`
	RazonSocial string    `json:"razon_social"`
	VenceEn     time.Time `json:"vence_en" doc:"Desde este instante no se puede firmar con el certificado."`
}

// CorreoRequest is the body, which may be absent, of POST /comprobantes/{id}/correo.
type CorreoRequest struct {
	Email string `json:"email" format:"emails" doc:"A quién enviarlo; varios se separan con coma o punto y coma. Si falta, al correo del comprobante."`
}

// The channels of a delivery.
const (
	CanalWebhook = "webhook"
	CanalCorreo  = "correo"
)

// Entrega is one event on its way to one webhook or one e-mail address.
type Entrega struct {
	ID             string              `json:"id" doc:"Identificador de la entrega: ent_… Es el webhook-id de todos sus intentos."`
	Canal          string              `json:"canal" enum:"webhook,correo"`
	Evento         store.EventType     `json:"evento"`
	Estado         store.DeliveryState `json:"estado" doc:"PENDIENTE, ENTREGADA, FALLIDA (no se reintenta más) o CANCELADA (ya no corresponde enviarla)."`
	Destino        string              `json:"destino" doc:"La dirección del webhook o del correo."`
	WebhookID      *string             `json:"webhook_id" doc:"Es null en un correo."`
	ComprobanteID  *string             `json:"comprobante_id" doc:"Es null en un evento del certificado."`
	Intentos       []Intento           `json:"intentos" doc:"Los últimos 30 intentos, del más antiguo al más reciente."`
	ProximoIntento *time.Time          `json:"proximo_intento" doc:"Es null si la entrega no está pendiente."`
	CreadoEn       time.Time           `json:"creado_en"`
}

// Intento is one try at a delivery.
type Intento struct {
	Fecha      time.Time `json:"fecha"`
	DuracionMS int64     `json:"duracion_ms"`
	Codigo     *int      `json:"codigo" doc:"El estado HTTP o el código SMTP, o null si no hubo respuesta."`
	Detalle    string    `json:"detalle" doc:"Qué ocurrió."`
}

// NewEntrega shows a stored delivery.
func NewEntrega(d *store.Delivery) Entrega {
	view := Entrega{
		ID: d.PublicID, Canal: CanalWebhook, Evento: d.Event, Estado: d.Estado, Destino: d.Destination,
		WebhookID: OrNull(d.WebhookPublicID), ComprobanteID: OrNull(d.ComprobantePublicID), CreadoEn: Time(d.CreatedAt),
	}
	if d.IsMail() {
		view.Canal = CanalCorreo
	}
	if d.NextAt != 0 {
		view.ProximoIntento = new(Time(d.NextAt))
	}
	for _, attempt := range d.Attempts {
		intento := Intento{Fecha: Time(attempt.At), DuracionMS: attempt.Millis, Detalle: attempt.Detail}
		if attempt.Code != 0 {
			intento.Codigo = &attempt.Code
		}
		view.Intentos = append(view.Intentos, intento)
	}
	return view
}

// Entregas is a page of deliveries, newest first, or those that a request queued.
type Entregas struct {
	Datos     []Entrega `json:"datos"`
	Siguiente *string   `json:"siguiente" doc:"El cursor de la página siguiente, o null en la última."`
}

// NewEntregas shows stored deliveries.
func NewEntregas(deliveries []store.Delivery) Entregas {
	var view Entregas
	for i := range deliveries {
		view.Datos = append(view.Datos, NewEntrega(&deliveries[i]))
	}
	return view
}
