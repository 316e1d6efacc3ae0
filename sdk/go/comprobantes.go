package unavez

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"time"
)

// Comprobantes reads and acts on issued comprobantes. An id may also be a clave de acceso.
type Comprobantes struct{ transport *transport }

// Filtro narrows a listing. An empty value is refused, not ignored: a search
// that dropped its filter would find a sale that was never invoiced.
type Filtro struct{ name, value string }

// Final reports whether the SRI has decided.
func (e Estado) Final() bool { return e != EstadoPendiente && e != EstadoEnProceso }

func about(method, id, action string) request {
	return request{method: method, path: "/comprobantes/" + url.PathEscape(id) + action}
}

// Obtener returns a comprobante as it is now.
func (c *Comprobantes) Obtener(ctx context.Context, id string) (*Comprobante, error) {
	return fetch[Comprobante](ctx, c.transport, about(http.MethodGet, id, ""))
}

// Listar yields the comprobantes that pass every filter, newest first, and
// fetches pages as they are needed. An error ends the sequence.
func (c *Comprobantes) Listar(ctx context.Context, filtros ...Filtro) iter.Seq2[*Comprobante, error] {
	return func(yield func(*Comprobante, error) bool) {
		query := url.Values{}
		for _, filtro := range filtros {
			query.Add(filtro.name, filtro.value)
		}
		for {
			page, err := fetch[Pagina](ctx, c.transport, request{method: http.MethodGet, path: "/comprobantes?" + query.Encode()})
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range page.Datos {
				if !yield(&page.Datos[i], nil) {
					return
				}
			}
			if page.Siguiente == nil {
				return
			}
			query.Set("cursor", *page.Siguiente)
		}
	}
}

// Esperar returns a comprobante once it is final, or an error when ctx ends.
// A rejection is final too: check its Estado.
func (c *Comprobantes) Esperar(ctx context.Context, id string) (*Comprobante, error) {
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		found, err := c.Obtener(ctx, id)
		if err != nil || found.Estado.Final() {
			return found, err
		}
		if err := sleep(ctx, pause); err != nil {
			return nil, fmt.Errorf("unavez: %s is still %s and the server keeps trying; do not issue it again: %w", id, found.Estado, err)
		}
	}
}

// XML returns the signed XML, inside <autorizacion> once it is authorised.
func (c *Comprobantes) XML(ctx context.Context, id string) (content []byte, err error) {
	_, err = c.transport.do(ctx, about(http.MethodGet, id, "/xml"), &content)
	return content, err
}

// PDF returns the RIDE.
func (c *Comprobantes) PDF(ctx context.Context, id string) (content []byte, err error) {
	_, err = c.transport.do(ctx, about(http.MethodGet, id, "/pdf"), &content)
	return content, err
}

// Eventos returns a comprobante's history, oldest first.
func (c *Comprobantes) Eventos(ctx context.Context, id string) ([]Evento, error) {
	var history Eventos
	_, err := c.transport.do(ctx, about(http.MethodGet, id, "/eventos"), &history)
	return history.Datos, err
}

// Reenviar sends a rejected comprobante to the SRI again, under the same number.
// corrected is its whole new body, or nil to keep the old one.
func (c *Comprobantes) Reenviar(ctx context.Context, id string, corrected any) (_ *Comprobante, err error) {
	r := about(http.MethodPost, id, "/reenviar")
	r.ifUnknown = "look at the comprobante's estado (Comprobantes.Obtener) before sending it again"
	if corrected != nil {
		if r.body, err = encode(corrected); err != nil {
			return nil, err
		}
	}
	return fetch[Comprobante](ctx, c.transport, r)
}

// Consultar asks the SRI now, which records an annulment made on its portal.
func (c *Comprobantes) Consultar(ctx context.Context, id string) (*Comprobante, error) {
	return fetch[Comprobante](ctx, c.transport, about(http.MethodPost, id, "/consultar"))
}
