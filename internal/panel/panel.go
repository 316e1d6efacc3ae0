// Package panel serves the operator's pages: HTML made on the server, with no
// script and no outside asset. An API key signs in, and bounds what is seen.
package panel

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/dispatch"
	"github.com/unavez/unavez/internal/issuing"
	"github.com/unavez/unavez/internal/notify"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/tenants"
	"github.com/unavez/unavez/internal/vault"
	"github.com/unavez/unavez/internal/wire"
)

const (
	home       = "/panel"
	signInPath = home + "/entrar"

	noFraming     = "frame-ancestors 'none'"
	contentPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; " + noFraming
)

// Panel is the pages and what they need.
type Panel struct {
	DB         *database.DB
	Vault      *vault.Vault
	Tenants    *tenants.Directory
	Issuing    *issuing.Service
	Dispatcher *dispatch.Dispatcher
	Notify     *notify.Service
	Log        *slog.Logger
	// CheckRate is the API's limit for each key, which the pages share.
	CheckRate func(apiKeyID int64) error
}

// Mount adds everything under /panel.
func (p *Panel) Mount(mux *http.ServeMux) {
	for pattern, handle := range map[string]func(*visit) error{
		"GET /panel/entrar":  (*visit).signInPage,
		"POST /panel/entrar": (*visit).signIn,
		"POST /panel/salir":  (*visit).signOut,
		"GET /panel/{$}":     func(v *visit) error { return v.redirect(home) },
		"/panel/":            func(*visit) error { return database.ErrNotFound },

		"GET /panel":              signedIn((*visit).overview),
		"GET /panel/atencion":     signedIn((*visit).attention),
		"GET /panel/comprobantes": signedIn((*visit).search),

		"GET /panel/comprobantes/{id}":            onComprobante((*visit).comprobante),
		"GET /panel/comprobantes/{id}/xml":        onComprobante((*visit).xml),
		"GET /panel/comprobantes/{id}/pdf":        onComprobante((*visit).pdf),
		"POST /panel/comprobantes/{id}/reenviar":  onComprobante((*visit).resend),
		"POST /panel/comprobantes/{id}/consultar": onComprobante((*visit).consult),
		"POST /panel/comprobantes/{id}/correo":    onComprobante((*visit).mail),

		"GET /panel/entregas":                signedIn((*visit).deliveries),
		"POST /panel/entregas/{id}/reenviar": signedIn((*visit).redeliver),
	} {
		mux.Handle(pattern, p.handler(handle))
	}
	for _, asset := range []asset{stylesheet, icon} {
		mux.Handle("GET "+asset.path, asset)
	}
}

// visit is one request being answered.
type visit struct {
	*Panel
	w       http.ResponseWriter
	r       *http.Request
	ctx     context.Context
	now     database.Time
	session session
	// key and account are nil until the visitor is known to be signed in.
	key     *store.APIKey
	account *store.Account
	status  int
}

func (v *visit) read() database.Querier { return v.DB.Read(v.ctx) }

func (p *Panel) handler(handle func(*visit) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		start := time.Now()
		v := &visit{Panel: p, w: w, r: r, ctx: r.Context(), now: p.DB.Now(), status: http.StatusOK}
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("Referrer-Policy", "same-origin")
		err := v.resume()
		if err == nil && r.Method == http.MethodPost {
			err = v.checkForm()
		}
		if err == nil {
			err = handle(v)
		}
		var cause error
		if err != nil {
			cause = v.fail(err)
		}
		v.report(time.Since(start), cause)
	}
}

// fail shows an error as a page, and returns it if it is for the log.
func (v *visit) fail(err error) (cause error) {
	var refusal *wire.Refusal
	switch {
	case errors.As(err, &refusal):
	case errors.Is(err, database.ErrNotFound):
		refusal = wire.NotFound.Refuse("Esta página no existe, o es de otra empresa o de otro ambiente.")
	default:
		cause = err
		refusal = wire.Unavailable.Refuse("No se pudo completar la solicitud. Si pidió una acción, mire si se hizo antes de repetirla.")
	}
	v.status = refusal.Kind.Status
	return errors.Join(cause, v.show(errorPage, refusal.Kind.Title, refusal))
}

// report logs the route's pattern and never the address, whose query may name a buyer.
func (v *visit) report(took time.Duration, cause error) {
	level, attrs := slog.LevelInfo, []any{
		"request_id", v.w.Header().Get("X-Request-Id"), "route", v.r.Pattern, "status", v.status, "us", took.Microseconds(),
	}
	if v.key != nil {
		attrs = append(attrs, "key_id", v.key.PublicID)
	}
	if cause != nil && v.ctx.Err() == nil {
		level, attrs = slog.LevelError, append(attrs, "error", cause.Error())
	}
	v.Log.Log(v.ctx, level, "panel", attrs...)
}

func (v *visit) redirect(path string) error {
	v.status = http.StatusSeeOther
	http.Redirect(v.w, v.r, path, v.status)
	return nil
}

// conclude ends an action: it goes to a page that says how it went, so that
// reloading repeats nothing. Done is what to say if err is nil.
func (v *visit) conclude(path string, done notice, err error) error {
	if refusal := new(wire.Refusal); errors.As(err, &refusal) {
		done = notice{bad, refusal.Detail}
		if len(refusal.Faults) > 0 {
			done.Text = "No se hizo nada. " + refusal.Faults[0].Mensaje
		}
	} else if err != nil {
		return err
	}
	v.session.Notice = done
	v.saveSession()
	return v.redirect(path)
}
