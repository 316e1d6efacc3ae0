package openapi

import (
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/wire"
)

// The sections of the page.
const (
	sectionIssue    = "Emitir"
	sectionValidate = "Validar"
	sectionFollow   = "Comprobantes"
	sectionNotify   = "Webhooks y correo"
	sectionEvents   = "Eventos que recibe un webhook"
	sectionServer   = "Cuenta y servidor"
)

// routes lists a dialect's operations, in the same order for both dialects.
func routes(d *wire.Dialect) []route {
	var all []route
	for _, tipo := range comprobante.Tipos {
		all = append(all, issueRoute(d, tipo), validateRoute(d, tipo))
	}
	all = slices.Concat(all, followRoutes(d), notifyRoutes(d), []route{{
		section: sectionServer, id: "Cuenta", method: http.MethodGet, path: d.Prefix + "/cuenta", summary: "Ver la cuenta",
		description: "La empresa y el ambiente de la API key, sus créditos y el vencimiento de su certificado.",
		answers:     ok("La cuenta.", sampleCuenta),
	}})
	for i := range all {
		r := &all[i]
		if strings.Contains(r.path, "{id}") {
			r.parameters = append(r.parameters, idParameter(r.path))
			r.refusals = append(r.refusals, wire.NotFound)
		}
		if r.bodies != nil {
			r.refusals = append(r.refusals, wire.InvalidJSON, wire.TooLarge, wire.Validation)
		}
		r.refusals = append(r.refusals, wire.Unauthorized, wire.RateLimited, wire.Internal, wire.Unavailable)
	}
	return all
}

func ok(description string, example any) []answer {
	return []answer{{status: http.StatusOK, description: description, example: example}}
}

func accepted(description string, example any) []answer {
	return []answer{{status: http.StatusAccepted, description: description, example: example}}
}

func idParameter(path string) Parameter {
	description := "Su identificador."
	if strings.Contains(path, "/comprobantes/") {
		description = "El id del comprobante o su clave de acceso."
	}
	return Parameter{Name: "id", In: "path", Required: true, Description: description, Schema: text()}
}

func query(name, description string, schema *jsonschema.Schema) Parameter {
	return Parameter{Name: name, In: "query", Description: description, Schema: schema}
}

func paging() []Parameter {
	return []Parameter{
		query("limite", "Resultados por página.", &jsonschema.Schema{Type: "integer", Minimum: "1", Maximum: "500", Default: 50}),
		query("cursor", "El valor de `siguiente` de la página anterior.", text()),
	}
}

func typeName(tipo comprobante.Tipo) string {
	return strings.TrimSuffix(comprobante.RequestType(tipo).Name(), "Request")
}

func issueRoute(d *wire.Dialect, tipo comprobante.Tipo) route {
	r := route{
		section: sectionIssue, id: "Crear" + typeName(tipo), method: http.MethodPost, path: d.IssuePrefix + "/" + tipo.Route(),
		summary:     "Emitir " + strings.ToLower(tipo.Title()),
		description: "Valida el cuerpo, calcula los totales, asigna el número y usa un crédito. Envíe `Idempotency-Key` para poder repetir sin duplicar.",
		bodies:      []reflect.Type{comprobante.RequestType(tipo)}, example: sampleBody(tipo),
		refusals: []*wire.Kind{wire.InvalidKey, wire.InsufficientCredits, wire.KeyConflict, wire.StillOpen, wire.InvalidState, wire.IssuerNotReady},
		answers:  accepted("Guardado; el SRI aún no decide.", samplePending(d, tipo)),
	}
	key := Parameter{
		Name: "Idempotency-Key", In: "header", Example: sampleKey(tipo),
		Description: "Su identificador de la operación, como el número de pedido. Sin él, cada solicitud crea un comprobante.",
		Schema:      &jsonschema.Schema{Type: "string", MinLength: new(uint64(1)), MaxLength: new(uint64(255))},
	}
	r.parameters = []Parameter{key}
	if d.Policy.Waits {
		key.Schema = &jsonschema.Schema{Type: "string", Pattern: "^[A-Za-z0-9_.:-]{8,100}$"}
		r.parameters = []Parameter{key, {
			Name: "Prefer", In: "header", Schema: text(),
			Description: "`wait=N` acorta a N segundos la espera por el SRI, y `respond-async` la suprime.",
		}}
		r.answers = append(r.answers, answer{
			status: http.StatusCreated, description: "El SRI ya decidió; revise `estado`, que puede ser un rechazo.", example: sampleComprobante(tipo),
		})
	}
	for i := range r.answers {
		r.answers[i].replayable = true
	}
	return r
}

func validateRoute(d *wire.Dialect, tipo comprobante.Tipo) route {
	return route{
		section: sectionValidate, id: "Validar" + typeName(tipo), method: http.MethodPost, path: d.IssuePrefix + "/" + tipo.Route() + "/validar",
		summary:     "Validar " + strings.ToLower(tipo.Title()),
		description: "Comprueba el cuerpo y calcula sus totales. No guarda nada ni usa número, crédito o clave.",
		bodies:      []reflect.Type{comprobante.RequestType(tipo)}, example: sampleBody(tipo),
		answers:  ok("El cuerpo es válido.", wire.Validacion{Totales: sampleComprobante(tipo).Totales}),
		refusals: []*wire.Kind{wire.InvalidState},
	}
}

// Filters are the parameters that narrow the list of comprobantes.
func Filters() []Parameter {
	return append([]Parameter{
		query("referencia", "La referencia exacta con la que se emitió.", text()),
		query("idempotency_key", "La clave con la que se emitió, aunque haya vencido.", text()),
		query("estado", "Solo los que están en este estado.", ref("Estado")),
		query("tipo", "Solo los de esta clase.", ref("Tipo")),
		query("identificacion", "La identificación de la otra parte.", text()),
		query("desde", "Primera fecha de emisión que se incluye.", date()),
		query("hasta", "Última fecha de emisión que se incluye.", date()),
	}, paging()...)
}

func followRoutes(d *wire.Dialect) []route {
	one, factura := d.Prefix+"/comprobantes/{id}", sampleComprobante(comprobante.Factura)
	var bodies []reflect.Type
	for _, tipo := range comprobante.Tipos {
		bodies = append(bodies, comprobante.RequestType(tipo))
	}
	return inSection(sectionFollow, route{
		id: "ListarComprobantes", method: http.MethodGet, path: d.Prefix + "/comprobantes", summary: "Buscar comprobantes",
		description: "Del más reciente al más antiguo. Incluye todo comprobante ya confirmado, así que sirve para saber si una venta se facturó. " +
			"Un filtro vacío o desconocido es un error.",
		parameters: Filters(), refusals: []*wire.Kind{wire.Validation},
		answers: ok("Una página.", wire.Pagina{Datos: []wire.Comprobante{factura}}),
	}, route{
		id: "ObtenerComprobante", method: http.MethodGet, path: one, summary: "Ver un comprobante",
		answers: ok("El comprobante en su estado actual.", factura),
	}, route{
		id: "DescargarXML", method: http.MethodGet, path: one + "/xml", summary: "Descargar el XML",
		description: "El XML firmado; una vez autorizado, dentro de `<autorizacion>`.", refusals: []*wire.Kind{wire.InvalidState},
		answers: []answer{{status: http.StatusOK, description: "El archivo.", mediaType: "application/xml"}},
	}, route{
		id: "DescargarPDF", method: http.MethodGet, path: one + "/pdf", summary: "Descargar el RIDE",
		description: "Existe en cualquier estado, y lleva una marca si el comprobante no está autorizado o es de pruebas.",
		answers:     []answer{{status: http.StatusOK, description: "El archivo.", mediaType: "application/pdf"}},
	}, route{
		id: "ListarEventos", method: http.MethodGet, path: one + "/eventos", summary: "Ver el historial",
		answers: ok("Los cambios de estado y los intentos ante el SRI, del más antiguo al más reciente.", sampleEventos),
	}, route{
		id: "Reenviar", method: http.MethodPost, path: one + "/reenviar", summary: "Reenviar un rechazado",
		description: "Firma y envía otra vez un comprobante `DEVUELTO` o `NO_AUTORIZADO`, con el mismo número, fecha y clave de acceso, y sin usar crédito. " +
			"El cuerpo es opcional: si lo envía, sustituye por completo al anterior.",
		bodies: bodies, bodyOptional: true, refusals: []*wire.Kind{wire.InvalidState, wire.IssuerNotReady},
		answers: accepted("Va de nuevo al SRI.", samplePending(d, comprobante.Factura)),
	}, route{
		id: "Consultar", method: http.MethodPost, path: one + "/consultar", summary: "Consultar al SRI",
		description: "Pregunta al SRI en este momento. Así se registra una anulación hecha en su portal.",
		answers:     ok("El comprobante tras la consulta.", factura),
	})
}

func inSection(section string, routes ...route) []route {
	for i := range routes {
		routes[i].section = section
	}
	return routes
}

func healthRoutes() []route {
	return inSection(sectionServer, route{
		id: "healthz", method: http.MethodGet, path: "/healthz", summary: "Saber si el proceso vive", description: "No necesita API key.",
		answers: []answer{{status: http.StatusOK, description: "Vive.", mediaType: jsonMedia}},
	}, route{
		id: "readyz", method: http.MethodGet, path: "/readyz", summary: "Saber si puede atender",
		description: "No necesita API key. Falla si la base de datos no responde o el servidor se está deteniendo.",
		answers:     []answer{{status: http.StatusOK, description: "Puede atender.", mediaType: jsonMedia}},
		refusals:    []*wire.Kind{wire.Unavailable},
	})
}
