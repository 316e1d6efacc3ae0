// Package api serves the two dialects over HTTP.
package api

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/dispatch"
	"github.com/unavez/unavez/internal/issuing"
	"github.com/unavez/unavez/internal/notify"
	"github.com/unavez/unavez/internal/tenants"
	"github.com/unavez/unavez/internal/wire"
)

// API is the handlers and what they need.
type API struct {
	DB         *database.DB
	Tenants    *tenants.Directory
	Issuing    *issuing.Service
	Dispatcher *dispatch.Dispatcher
	Notify     *notify.Service
	Log        *slog.Logger
	// Wait is the longest that a Golem request waits for the SRI.
	Wait time.Duration
	// RateLimit is the requests a second allowed to each API key. Zero is no limit.
	RateLimit int
	// Stopping ends when the server begins to shut down, which cuts waits short.
	Stopping context.Context
	// Observe, if set, is told of every answered call.
	Observe func(Outcome)

	limits limits
}

// Outcome is how a call ended. It holds no secret and nothing of a buyer.
type Outcome struct {
	Dialect *wire.Dialect
	// Route is the pattern, such as "GET /v1/comprobantes/{id}".
	Route  string
	Status int
	// Refusal is the kind of error, or nil. A stored refusal has none.
	Refusal  *wire.Kind
	Replayed bool
	Took     time.Duration
}

// Mount adds the routes of both dialects, the health checks and the answer to unknown addresses.
func (a *API) Mount(mux *http.ServeMux) {
	a.limits.start(a.RateLimit)
	for _, dialect := range wire.Dialects {
		for _, route := range routes(dialect) {
			mux.Handle(route.pattern, a.handler(dialect, route.handle))
		}
	}
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, r *http.Request) { a.newCall(w, r).status("ok") })
	mux.HandleFunc("GET /readyz", a.ready)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { a.newCall(w, r).fail(unrouted(mux, w, r)) })
}

// WithRequestID gives every response an X-Request-Id, and the headers that keep
// browsers and proxies from reinterpreting or storing it.
func WithRequestID(next http.Handler) http.Handler {
	noSniff, noStore := []string{"nosniff"}, []string{"no-store"}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header["X-Request-Id"] = []string{fmt.Sprintf("req_%016x%08x", rand.Uint64(), rand.Uint32())}
		header["X-Content-Type-Options"], header["Cache-Control"] = noSniff, noStore
		next.ServeHTTP(w, r)
	})
}

func (a *API) handler(dialect *wire.Dialect, handle func(*call) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		start := time.Now()
		c := &call{API: a, w: w, r: r, ctx: r.Context(), dialect: dialect, outcome: Outcome{Dialect: dialect, Route: r.Pattern}}
		if err := c.run(handle); err != nil {
			c.fail(err)
		}
		c.outcome.Took = time.Since(start)
		c.report()
	}
}

func (c *call) run(handle func(*call) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			c.cause = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			err = wire.Internal.Refuse("Error interno. Repita la solicitud con la misma Idempotency-Key; si no usó una, busque antes por referencia.")
		}
	}()
	if err := c.authenticate(); err != nil {
		return err
	}
	if err := c.CheckRate(c.caller.ID); err != nil {
		return err
	}
	return handle(c)
}

func (c *call) authenticate() (err error) {
	secret := c.r.Header.Get("X-Api-Key")
	if scheme, token, _ := strings.Cut(c.r.Header.Get("Authorization"), " "); secret == "" && strings.EqualFold(scheme, "Bearer") {
		secret = strings.TrimSpace(token)
	}
	if secret != "" {
		if c.caller, err = c.Tenants.Authenticate(c.ctx, secret); !errors.Is(err, database.ErrNotFound) {
			return err
		}
	}
	c.w.Header().Set("WWW-Authenticate", "Bearer")
	if secret == "" {
		return wire.Unauthorized.Refuse("Falta la API key. Envíela en la cabecera X-API-Key o como Authorization: Bearer.")
	}
	return wire.Unauthorized.Refuse("La API key no existe, fue revocada o fue rotada. Use su secreto vigente o, si lo perdió, `unavez key rotate`. " +
		"Con otra API key, un reintento bajo /api/v1 crea otro comprobante.")
}

// report logs the route's pattern and never the address, whose query may name a buyer.
func (c *call) report() {
	attrs := append(make([]slog.Attr, 0, 8),
		slog.String("request_id", c.w.Header().Get("X-Request-Id")), slog.String("route", c.outcome.Route),
		slog.Int("status", c.outcome.Status), slog.Int64("us", c.outcome.Took.Microseconds()))
	if c.caller != nil {
		attrs = append(attrs, slog.String("key_id", c.caller.PublicID))
	}
	if c.outcome.Replayed {
		attrs = append(attrs, slog.Bool("replayed", true))
	}
	if c.outcome.Refusal != nil {
		attrs = append(attrs, slog.String("code", c.dialect.Code(c.outcome.Refusal)))
	}
	level := slog.LevelInfo
	if c.cause != nil {
		level, attrs = slog.LevelError, append(attrs, slog.String("error", c.cause.Error()))
	}
	if c.Log.Enabled(c.ctx, level) {
		// Logger.LogAttrs would walk the stack for a source line, which is not printed.
		record := slog.NewRecord(time.Now(), level, "request", 0)
		record.AddAttrs(attrs...)
		_ = c.Log.Handler().Handle(c.ctx, record) // there is nowhere else to report it
	}
	if c.Observe != nil {
		c.Observe(c.outcome)
	}
}
