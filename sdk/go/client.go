// Package unavez is the client of an unavez server, which issues Ecuador's
// electronic tax documents (comprobantes) exactly once.
//
// Give each sale an idempotency key of your own, such as its order id. The
// client then retries by itself, and no retry can issue the sale twice. Without
// a key a POST is sent only once. The client never invents a key.
package unavez

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Client calls one server with one API key. It is safe for concurrent use; keep
// one for the life of the program, so that connections are reused.
type Client struct {
	Facturas            *Emisor
	NotasCredito        *Emisor
	Retenciones         *Emisor
	NotasDebito         *Emisor
	GuiasRemision       *Emisor
	LiquidacionesCompra *Emisor
	Comprobantes        *Comprobantes

	transport *transport
}

// Option configures a Client.
type Option func(*transport)

// WithURL sets the server's address. The default is UNAVEZ_URL, or http://127.0.0.1:8080.
func WithURL(address string) Option { return func(t *transport) { t.url = address } }

// WithTimeout limits each attempt. The default is 30 s.
func WithTimeout(limit time.Duration) Option { return func(t *transport) { t.timeout = limit } }

// WithRetryWaits sets the wait before each retry, and so how many there are.
// The default is 1, 2, 4 and 8 s; no waits means no retries.
func WithRetryWaits(waits ...time.Duration) Option {
	return func(t *transport) { t.waits = slices.Clone(waits) }
}

// WithHTTPClient sends requests through a copy of client that follows no
// redirect. Its transport must not retry by itself.
func WithHTTPClient(client *http.Client) Option { return func(t *transport) { t.http = *client } }

var apiKeyFormat = regexp.MustCompile(`^[!-~]+$`)

// pool keeps more idle connections than net/http's two, which concurrent sales would exhaust.
var pool = &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 100, IdleConnTimeout: 30 * time.Second}

// New returns a client. An empty apiKey means the variable UNAVEZ_API_KEY.
func New(apiKey string, options ...Option) (*Client, error) {
	apiKey = strings.TrimSpace(cmp.Or(apiKey, os.Getenv("UNAVEZ_API_KEY")))
	if !apiKeyFormat.MatchString(apiKey) {
		return nil, errors.New("unavez: the API key is missing or malformed; pass it to New or set UNAVEZ_API_KEY")
	}
	t := &transport{
		url:     cmp.Or(os.Getenv("UNAVEZ_URL"), "http://127.0.0.1:8080"),
		timeout: 30 * time.Second,
		waits:   []time.Duration{time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second},
		http:    http.Client{Transport: pool},
		// In a closure, printing the client cannot show the key.
		authorize: func(header http.Header) { header.Set("X-API-Key", apiKey) },
	}
	for _, option := range options {
		option(t)
	}
	t.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	t.url = strings.TrimRight(strings.TrimSpace(t.url), "/")
	if u, err := url.Parse(t.url); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("unavez: the server's URL must be like https://host or http://host:8080")
	}
	return &Client{
		Facturas: &Emisor{t, "/facturas"}, NotasCredito: &Emisor{t, "/notas-credito"},
		Retenciones: &Emisor{t, "/retenciones"}, NotasDebito: &Emisor{t, "/notas-debito"},
		GuiasRemision: &Emisor{t, "/guias-remision"}, LiquidacionesCompra: &Emisor{t, "/liquidaciones-compra"},
		Comprobantes: &Comprobantes{t}, transport: t,
	}, nil
}

// Cuenta returns the company and environment of the API key, with its credits.
func (c *Client) Cuenta(ctx context.Context) (*Cuenta, error) {
	return fetch[Cuenta](ctx, c.transport, request{method: http.MethodGet, path: "/cuenta"})
}
