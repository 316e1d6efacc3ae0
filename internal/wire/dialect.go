package wire

import (
	"github.com/unavez/unavez/internal/idempotency"
	"github.com/unavez/unavez/internal/store"
)

// Dialect is one of the two faces of the API.
type Dialect struct {
	Name string
	// Prefix leads all its routes, and IssuePrefix those that issue.
	Prefix, IssuePrefix string
	Policy              *idempotency.Policy
}

// The dialects.
var (
	Emitoo   = &Dialect{Name: "Emitoo", Prefix: "/api/v1", IssuePrefix: "/api/v1", Policy: idempotency.Emitoo}
	Golem    = &Dialect{Name: "Golem", Prefix: "/v1", IssuePrefix: "/v1/comprobantes", Policy: idempotency.Golem}
	Dialects = []*Dialect{Emitoo, Golem}
)

// Code is the dialect's name for a kind of error.
func (d *Dialect) Code(kind *Kind) string {
	if d == Golem {
		return kind.golem
	}
	return kind.emitoo
}

// Comprobante shows a stored comprobante. Golem has no PENDIENTE.
func (d *Dialect) Comprobante(c *store.Comprobante) Comprobante {
	view := NewComprobante(c)
	if d == Golem && view.Estado == store.Pendiente {
		view.Estado = store.EnProceso
	}
	return view
}

// Estados returns the stored states that the dialect shows as estado.
func (d *Dialect) Estados(estado store.Estado) []store.Estado {
	if d == Golem && estado == store.EnProceso {
		return []store.Estado{store.Pendiente, store.EnProceso}
	}
	return []store.Estado{estado}
}
