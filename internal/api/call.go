package api

import (
	"context"
	"errors"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

// call is one request being answered.
type call struct {
	*API
	w       http.ResponseWriter
	r       *http.Request
	ctx     context.Context
	dialect *wire.Dialect
	caller  *store.APIKey
	outcome Outcome
	// cause is the internal error behind a 5xx. It goes to the log only.
	cause error
}

// newCall is for a request outside the dialects' routes.
func (a *API) newCall(w http.ResponseWriter, r *http.Request) *call {
	c := &call{API: a, w: w, r: r, ctx: r.Context(), dialect: wire.Emitoo}
	if strings.HasPrefix(r.URL.Path, wire.Golem.Prefix+"/") {
		c.dialect = wire.Golem
	}
	return c
}

func (c *call) read() database.Querier { return c.DB.Read(c.ctx) }

func (c *call) reply(status int, value any) error {
	c.send(status, wire.Encode(value))
	return nil
}

func (c *call) status(word string) { c.send(http.StatusOK, []byte(`{"status":"`+word+`"}`)) }

func (c *call) send(status int, body []byte) {
	contentType := "application/json"
	if status >= http.StatusBadRequest {
		contentType = "application/problem+json"
	}
	header := c.w.Header()
	header["Content-Type"], header["Content-Length"] = []string{contentType}, []string{strconv.Itoa(len(body))}
	c.outcome.Status = status
	c.w.WriteHeader(status)
	_, _ = c.w.Write(body) // a client that has left changes nothing
}

// fail is the one place where errors become responses.
func (c *call) fail(err error) {
	var refusal *wire.Refusal
	switch {
	case errors.As(err, &refusal):
	case errors.Is(err, database.ErrNotFound):
		refusal = wire.NotFound.Refuse("No existe en la empresa y el ambiente de esta API key. Revise el identificador.")
	default:
		if c.ctx.Err() == nil {
			c.cause = err
		}
		refusal = wire.Unavailable.Refuse("No se pudo completar la solicitud y no se sabe si quedó guardada. " +
			"Repítala con la misma Idempotency-Key; si no usó una, busque antes por referencia.").RetryIn(time.Second)
	}
	if refusal.RetryAfter > 0 {
		c.w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(refusal.RetryAfter.Seconds()))))
	}
	c.outcome.Refusal = refusal.Kind
	defer c.hearOut()()
	c.send(refusal.Kind.Status, wire.Encode(c.dialect.Problem(refusal)))
}
