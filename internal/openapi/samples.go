package openapi

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/unavez/unavez/examples"
	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/ecuador"
	"github.com/unavez/unavez/internal/jsontree"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

var (
	sampleTime   = time.Date(2027, 1, 4, 10, 15, 0, 0, ecuador.Zone)
	sampleCuenta = wire.Cuenta{
		RUC: "1799999999001", RazonSocial: "Tostadora de Ejemplo S.A.", Ambiente: comprobante.Pruebas,
		Creditos: new(int64(480)), Certificado: wire.Certificado{VenceEn: sampleTime.AddDate(1, 0, 0)},
	}
	sampleEventos = wire.NewEventos([]store.Event{
		{At: sampleInstant, Estado: store.Pendiente}, {At: sampleInstant, Estado: store.EnProceso}, {At: sampleInstant, Estado: store.Autorizado},
	})
	sampleInstant = database.At(sampleTime)
	sampleWebhook = wire.Webhook{
		ID: "wh_…", URL: "https://tienda.example.com/unavez", Eventos: []store.EventType{store.EventAutorizado}, CreadoEn: sampleTime,
	}
	sampleEntrega = wire.Entrega{
		ID: "ent_…", Canal: wire.CanalCorreo, Evento: store.EventAutorizado, Estado: store.DeliveryPending, Destino: "compras@example.com",
		ComprobanteID: new("cmp_…"), ProximoIntento: &sampleTime, CreadoEn: sampleTime,
	}
)

// must is for the embedded examples, which cannot fail once the tests pass.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sampleBody(tipo comprobante.Tipo) jsontext.Value {
	return must(examples.Bodies.ReadFile(tipo.Route() + ".json"))
}

// sampleComprobante is what the type's example body becomes, with its real totals.
func sampleComprobante(tipo comprobante.Tipo) wire.Comprobante {
	draft := must(comprobante.Parse(tipo, must(jsontree.Parse(sampleBody(tipo)))).Build(comprobante.Context{
		Emisor:   comprobante.Emisor{RUC: sampleCuenta.RUC, RazonSocial: sampleCuenta.RazonSocial, DirMatriz: "Quito", ObligadoContabilidad: "SI"},
		Ambiente: comprobante.Pruebas, Today: comprobante.Today(sampleTime),
	}))
	clave := comprobante.Clave{
		Fecha: draft.Fecha, Tipo: tipo, RUC: sampleCuenta.RUC, Ambiente: comprobante.Pruebas, Series: draft.Series, Secuencial: 1, Code: 40213877,
	}
	return wire.NewComprobante(&store.Comprobante{
		PublicID: "cmp_…", Tipo: tipo, Estado: store.Autorizado, Secuencial: clave.Secuencial, Clave: clave.String(), Fecha: draft.Fecha,
		IdempotencyKey: sampleKey(tipo), Summary: draft.Summary, CreatedAt: sampleInstant, AuthorizedAt: sampleInstant,
	})
}

func sampleKey(tipo comprobante.Tipo) string { return string(tipo) + "-00481" }

func samplePending(d *wire.Dialect, tipo comprobante.Tipo) wire.Comprobante {
	pending := sampleComprobante(tipo)
	pending.Estado, pending.Autorizacion = store.Pendiente, nil
	if d.Policy.Waits {
		pending.Estado = store.EnProceso
	}
	return pending
}

func sampleRefusal(kind *wire.Kind) *wire.Refusal {
	if kind == wire.Validation {
		return wire.Invalid(comprobante.Fault{Campo: "detalles[0].cantidad", Codigo: "fuera_de_rango", Mensaje: "Debe ser mayor que cero."})
	}
	return kind.Refuse("%s", causeOf(kind))
}
