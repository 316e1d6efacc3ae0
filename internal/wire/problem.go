package wire

import (
	"fmt"
	"net/http"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
)

// Kind is a class of error, with a code in each dialect.
type Kind struct {
	Status        int
	Title         string
	emitoo, golem string
}

// The kinds of error.
var (
	InvalidKey          = &Kind{http.StatusBadRequest, "Clave de idempotencia inválida", "invalid_idempotency_key", "IDEMPOTENCY_KEY_INVALIDA"}
	InvalidJSON         = &Kind{http.StatusBadRequest, "JSON inválido", "invalid_json", "JSON_INVALIDO"}
	Unauthorized        = &Kind{http.StatusUnauthorized, "No autenticado", "unauthorized", "NO_AUTENTICADO"}
	InsufficientCredits = &Kind{http.StatusPaymentRequired, "Créditos insuficientes", "insufficient_credits", "CREDITOS_INSUFICIENTES"}
	NotFound            = &Kind{http.StatusNotFound, "No encontrado", "not_found", "NO_ENCONTRADO"}
	MethodNotAllowed    = &Kind{http.StatusMethodNotAllowed, "Método no permitido", "method_not_allowed", "METODO_NO_PERMITIDO"}
	KeyConflict         = &Kind{http.StatusConflict, "La clave ya se usó con otra solicitud", "idempotency_conflict", "IDEMPOTENCIA_CUERPO_DISTINTO"}
	StillOpen           = &Kind{http.StatusConflict, "La primera solicitud sigue en proceso", "", "IDEMPOTENCIA_EN_PROCESO"}
	InvalidState        = &Kind{http.StatusConflict, "La acción no corresponde al estado", "invalid_state", "ESTADO_INVALIDO"}
	IssuerNotReady      = &Kind{http.StatusConflict, "El emisor no está listo", "issuer_not_ready", "EMISOR_NO_LISTO"}
	TooLarge            = &Kind{http.StatusRequestEntityTooLarge, "Cuerpo demasiado grande", "payload_too_large", "CUERPO_DEMASIADO_GRANDE"}
	Validation          = &Kind{http.StatusUnprocessableEntity, "Datos inválidos", "validation_error", "VALIDACION"}
	RateLimited         = &Kind{http.StatusTooManyRequests, "Demasiadas solicitudes", "rate_limited", "LIMITE_EXCEDIDO"}
	Internal            = &Kind{http.StatusInternalServerError, "Error interno", "internal_error", "ERROR_INTERNO"}
	Unavailable         = &Kind{http.StatusServiceUnavailable, "Servicio no disponible", "unavailable", "NO_DISPONIBLE"}
)

// Refusal is an error meant for the client.
type Refusal struct {
	Kind *Kind
	// Detail says in Spanish what happened and what to do.
	Detail     string
	Faults     comprobante.Faults
	RetryAfter time.Duration
}

func (r *Refusal) Error() string { return r.Detail }

// Refuse returns a refusal of this kind.
func (k *Kind) Refuse(format string, args ...any) *Refusal {
	return &Refusal{Kind: k, Detail: fmt.Sprintf(format, args...)}
}

// RetryIn sets when the client may try again.
func (r *Refusal) RetryIn(wait time.Duration) *Refusal {
	r.RetryAfter = wait
	return r
}

// Invalid refuses a request for its faults.
func Invalid(faults ...comprobante.Fault) *Refusal {
	return &Refusal{Kind: Validation, Faults: faults, Detail: "La solicitud tiene datos inválidos y no se guardó. Corrija lo que se indica en «errores»."}
}

// Problem is the body of an error, in the form of RFC 9457.
type Problem struct {
	Title   string              `json:"title"`
	Status  int                 `json:"status"`
	Code    string              `json:"code" doc:"Código estable del error."`
	Detail  string              `json:"detail" doc:"Qué ocurrió y qué hacer."`
	Errores []comprobante.Fault `json:"errores,omitempty" doc:"Solo en un 422: todas las fallas de la solicitud."`
}

// Problem shows a refusal.
func (d *Dialect) Problem(r *Refusal) Problem {
	return Problem{Title: r.Kind.Title, Status: r.Kind.Status, Code: d.Code(r.Kind), Detail: r.Detail, Errores: r.Faults}
}

// InvalidField refuses a request for the fault of one member.
func InvalidField(campo, codigo, mensaje string) *Refusal {
	return Invalid(comprobante.Fault{Campo: campo, Codigo: codigo, Mensaje: mensaje})
}
