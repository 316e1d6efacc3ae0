package unavez

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode"
)

// M is a JSON object, for bodies written as plain maps.
type M = map[string]any

// Emisor issues one type of comprobante. A body is an [M], the type's struct,
// such as [FacturaRequest], or anything else that encodes as a JSON object.
type Emisor struct {
	transport *transport
	path      string
}

// Emision is the answer to [Emisor.Crear]: the comprobante as it was when first stored.
type Emision struct {
	Comprobante
	// Replayed says that the key had already issued it, and nothing new was created.
	Replayed bool `json:"replayed"`
}

// CrearOption configures one call of [Emisor.Crear].
type CrearOption func(*request) error

// WithIdempotencyKey names the sale, so that the request can be retried safely.
// An empty key is an error, since it usually is an id that was never filled in.
func WithIdempotencyKey(key string) CrearOption {
	return func(r *request) error {
		if strings.TrimSpace(key) == "" || strings.ContainsFunc(key, unicode.IsControl) {
			return errors.New("unavez: the idempotency key is empty or has control characters")
		}
		r.key, r.ifUnknown = key, "repeat the call with the same idempotency key and body"
		return nil
	}
}

// Crear issues a comprobante and returns at once, before the SRI has seen it;
// [Comprobantes.Esperar] waits for that. It retries only with [WithIdempotencyKey].
func (e *Emisor) Crear(ctx context.Context, body any, options ...CrearOption) (*Emision, error) {
	content, err := encode(body)
	if err != nil {
		return nil, err
	}
	r := request{
		method: http.MethodPost, path: e.path, body: content,
		ifUnknown: "with no idempotency key it was not retried; search by referencia (Comprobantes.Listar) before sending it again",
	}
	for _, option := range options {
		if err := option(&r); err != nil {
			return nil, err
		}
	}
	var emision Emision
	header, err := e.transport.do(ctx, r, &emision.Comprobante)
	if err != nil {
		return nil, err
	}
	emision.Replayed = replayed(header)
	return &emision, nil
}

// Validar checks a body and computes its totals. It stores nothing.
func (e *Emisor) Validar(ctx context.Context, body any) (*Validacion, error) {
	content, err := encode(body)
	if err != nil {
		return nil, err
	}
	return fetch[Validacion](ctx, e.transport, request{method: http.MethodPost, path: e.path + "/validar", body: content})
}

// encode refuses what is not an object, because the server's refusal would use up the key.
func encode(body any) ([]byte, error) {
	content, err := json.Marshal(body)
	if err != nil {
		return nil, fmt.Errorf("unavez: encode the body: %w", err)
	}
	if content[0] != '{' {
		return nil, fmt.Errorf("unavez: the body must encode as a JSON object, and this %T does not; pass JSON text as a json.RawMessage", body)
	}
	return content, nil
}
