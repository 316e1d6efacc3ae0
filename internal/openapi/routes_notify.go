package openapi

import (
	"net/http"
	"reflect"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

func notifyRoutes(d *wire.Dialect) []route {
	webhooks, entregas := d.Prefix+"/webhooks", d.Prefix+"/entregas"
	withSecret := wire.WebhookConSecreto{Webhook: sampleWebhook, Secreto: "whsec_…"}
	return inSection(sectionNotify, route{
		id: "CrearWebhook", method: http.MethodPost, path: webhooks, summary: "Crear un webhook",
		description: "Las direcciones privadas o locales se rechazan, salvo las que el operador permita con `--webhook-allow`.",
		bodies:      []reflect.Type{reflect.TypeFor[wire.WebhookRequest]()},
		example:     wire.WebhookRequest{URL: sampleWebhook.URL, Eventos: []string{string(store.EventAutorizado)}},
		answers:     []answer{{status: http.StatusCreated, description: "Creado. Guarde el secreto.", example: withSecret}},
	}, route{
		id: "ListarWebhooks", method: http.MethodGet, path: webhooks, summary: "Ver los webhooks",
		answers: ok("Todos, sin sus secretos.", wire.Webhooks{Datos: []wire.Webhook{sampleWebhook}}),
	}, route{
		id: "EliminarWebhook", method: http.MethodDelete, path: webhooks + "/{id}", summary: "Eliminar un webhook",
		answers: []answer{{status: http.StatusNoContent, description: "Eliminado; sus entregas pendientes se cancelan."}},
	}, route{
		id: "RotarWebhook", method: http.MethodPost, path: webhooks + "/{id}/rotar", summary: "Rotar el secreto",
		description: "Durante 24 horas, cada entrega lleva también la firma del secreto anterior.",
		answers:     ok("El webhook con su nuevo secreto.", withSecret), refusals: []*wire.Kind{wire.InvalidState},
	}, route{
		id: "ListarEntregas", method: http.MethodGet, path: entregas, summary: "Ver las entregas",
		description: "Los envíos a webhooks y por correo, con sus intentos, del más reciente al más antiguo.",
		parameters: append([]Parameter{
			query("webhook_id", "Solo las de este webhook.", text()),
			query("canal", "Solo las de este canal. `correo` no se combina con `webhook_id`.", enum("", wire.CanalWebhook, wire.CanalCorreo)),
			query("comprobante_id", "Solo las de este comprobante.", text()),
			query("estado", "Solo las que están en este estado.", ref("EstadoEntrega")),
		}, paging()...),
		answers: ok("Una página.", wire.Entregas{Datos: []wire.Entrega{sampleEntrega}}), refusals: []*wire.Kind{wire.Validation},
	}, route{
		id: "ReenviarEntrega", method: http.MethodPost, path: entregas + "/{id}/reenviar", summary: "Repetir una entrega",
		answers: accepted("Se intentará de nuevo.", sampleEntrega), refusals: []*wire.Kind{wire.InvalidState, wire.IssuerNotReady},
	}, route{
		id: "EnviarCorreo", method: http.MethodPost, path: d.Prefix + "/comprobantes/{id}/correo", summary: "Enviar por correo",
		description: "Envía el XML y el RIDE de un comprobante autorizado o anulado. El servidor debe tener `--smtp`.",
		bodies:      []reflect.Type{reflect.TypeFor[wire.CorreoRequest]()}, bodyOptional: true,
		example:  wire.CorreoRequest{Email: sampleEntrega.Destino},
		answers:  accepted("Una entrega por destinatario.", wire.Entregas{Datos: []wire.Entrega{sampleEntrega}}),
		refusals: []*wire.Kind{wire.InvalidState, wire.IssuerNotReady},
	})
}

// notifications are the requests that the server makes to a webhook. Their paths are only names.
func notifications() []route {
	return inSection(sectionEvents,
		notification("comprobante", "Un comprobante llegó a un estado final", wire.Notificacion[wire.Comprobante]{
			Type: store.EventAutorizado, Timestamp: sampleTime, Data: sampleComprobante(comprobante.Factura),
		}),
		notification("certificado", "El certificado está por vencer", wire.Notificacion[wire.CertificadoPorVencer]{
			Type: store.EventPorVencer, Timestamp: sampleTime,
			Data: wire.CertificadoPorVencer{RUC: sampleCuenta.RUC, RazonSocial: sampleCuenta.RazonSocial, VenceEn: sampleTime.AddDate(0, 0, 30)},
		}))
}

func notification(name, summary string, example any) route {
	header := func(name, description string) Parameter {
		return Parameter{Name: name, In: "header", Required: true, Description: description, Schema: text()}
	}
	return route{
		id: generic[reflect.TypeOf(example)], method: http.MethodPost, path: name, summary: summary,
		description: "Sigue Standard Webhooks. Puede llegar más de una vez y en cualquier orden. Verifique la firma sobre los bytes recibidos.",
		parameters: []Parameter{
			header("webhook-id", "Es el mismo en todos los intentos; úselo para descartar repeticiones."),
			header("webhook-timestamp", "El instante del intento, en segundos Unix."),
			header("webhook-signature", "`v1,` y el HMAC-SHA256 de `id.timestamp.cuerpo` en base64; varias, separadas por espacios, tras una rotación."),
		},
		bodies: []reflect.Type{reflect.TypeOf(example)}, example: example,
		answers: []answer{{status: http.StatusOK, description: "Cualquier 2xx confirma la entrega."}},
	}
}
