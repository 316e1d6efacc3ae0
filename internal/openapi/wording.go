package openapi

import (
	"slices"
	"strings"

	"github.com/unavez/unavez/internal/wire"
)

const introduction = "Emite comprobantes electrónicos del Ecuador: recibe JSON y entrega el XML firmado, la autorización del SRI y el RIDE. " +
	"Mientras una clave de idempotencia esté vigente, obtiene un solo comprobante, un solo número y un solo cobro, por más que se repita la solicitud.\n\n" +
	"Envíe la API key en `X-API-Key` o como `Authorization: Bearer`. Cada una pertenece a una empresa y a un ambiente, y no ve nada más.\n\n" +
	"El servidor calcula todos los totales con decimales exactos. En un cuerpo, `null` equivale a omitir el campo, y un campo desconocido es un error. " +
	"Un cuerpo ocupa hasta 1 MiB. Las respuestas pueden ganar campos en versiones posteriores."

// rule is one point of idempotency, as each dialect has it.
type rule struct{ Subject, Emitoo, Golem string }

var rules = []rule{
	{"Primera respuesta", "Inmediata: 202 con `PENDIENTE`.", "Espera al SRI: 201 si ya decidió; si no, 202 con `EN_PROCESO`."},
	{"Formato de la clave", "De 1 a 255 caracteres.", "De 8 a 100 letras sin tilde, números, `-`, `_`, `.` o `:`."},
	{"Ámbito de la clave", "La API key.", "La empresa y el ambiente."},
	{"Misma clave y mismo cuerpo", "La primera respuesta, byte por byte.", "El comprobante en su estado actual."},
	{"La primera dio 402 o 422", "Se repite ese error; para corregir, use otra clave.", "La clave queda libre."},
	{"La primera sigue abierta", "La espera y repite su respuesta.", "409 con `Retry-After`."},
}

const sharedRules = "Una clave dura 24 horas desde la primera solicitud, salvo que la empresa tenga otro plazo; después es una operación nueva. " +
	"Una repetición lleva `Idempotent-Replayed: true` y no usa número ni crédito. La misma clave con otro cuerpo o en otra ruta da 409. " +
	"El orden de los campos, los espacios y los ceros finales de un número JSON no hacen distinto un cuerpo."

func dialectRules(d *wire.Dialect) string {
	var text strings.Builder
	for _, r := range rules {
		own := r.Emitoo
		if d == wire.Golem {
			own = r.Golem
		}
		text.WriteString("- " + r.Subject + ": " + own + "\n")
	}
	return text.String() + "\n" + sharedRules
}

// Cause says when a kind of error is given and what to do about it.
type Cause struct {
	Kind *wire.Kind
	Text string
}

// Causes lists every kind of error.
var Causes = []Cause{
	{wire.InvalidKey, "La cabecera Idempotency-Key está vacía, no tiene el formato del dialecto o llegó con dos valores distintos."},
	{wire.InvalidJSON, "El cuerpo no es JSON, repite un campo o anida demasiado."},
	{wire.Unauthorized, "Falta la API key, no existe o fue revocada."},
	{wire.InsufficientCredits, "No quedan créditos. No se creó nada."},
	{wire.NotFound, "No existe en la empresa y el ambiente de esta API key."},
	{wire.MethodNotAllowed, "La ruta no admite ese método; la cabecera Allow indica cuáles sí."},
	{wire.KeyConflict, "La clave ya se usó con otro cuerpo o en otra ruta. No se creó nada; no reintente."},
	{wire.StillOpen, "La primera solicitud con esta clave sigue esperando al SRI. Repita después de Retry-After."},
	{wire.InvalidState, "La acción no corresponde al estado actual."},
	{wire.IssuerNotReady, "La serie no está abierta, el certificado no sirve o falta configurar algo. El detalle indica el comando que lo resuelve."},
	{wire.TooLarge, "El cuerpo supera 1 MiB."},
	{wire.Validation, "Hay datos inválidos; «errores» los indica todos. No se usó número ni crédito."},
	{wire.RateLimited, "La API key superó su límite por segundo. No se guardó nada; repita después de Retry-After."},
	{wire.Internal, "Error inesperado. Repita con la misma clave; si no usó una, busque antes por referencia."},
	{wire.Unavailable, "El servidor no pudo completar la solicitud. Repita con la misma clave; si no usó una, busque antes por referencia."},
}

func causeOf(kind *wire.Kind) string {
	return Causes[slices.IndexFunc(Causes, func(c Cause) bool { return c.Kind == kind })].Text
}
