// Package servertest runs the whole server in a test, on a real store, with a
// simulated SRI and a clock that the test can move.
package servertest

import (
	"bytes"
	"log/slog"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/database/dbtest"
	"github.com/unavez/unavez/internal/dispatch"
	"github.com/unavez/unavez/internal/ecuador"
	"github.com/unavez/unavez/internal/server"
	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/tenants"
	"github.com/unavez/unavez/internal/xades/xadestest"
)

const (
	// RUC is the company that every Env starts with.
	RUC = "1799999999001"
	// OtherRUC is one to add.
	OtherRUC = "0999999999001"
	// MasterKey is the master key of every Env.
	MasterKey = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="
	// Factura is a valid body whose total is 86.25.
	Factura = `{"tipo_identificacion":"04","identificacion":"0991234567001","razon_social":"ACME S.A.",` +
		`"detalles":[{"codigo_principal":"LIC-1","descripcion":"Licencia","cantidad":1,"precio_unitario":75.0,"tarifa_iva":15}]}`
)

// Env is a running server and its surroundings. It embeds a client of RUC in pruebas.
type Env struct {
	*Client
	Server *server.Server
	Config server.Config
	SRI    *simulator.Simulator
	Clock  *Clock
	Log    *Log

	t testing.TB
}

// Each runs test on SQLite and on PostgreSQL. The package's TestMain must call dbtest.Main.
func Each(t *testing.T, test func(*testing.T, *Env), configure ...func(*server.Config)) {
	t.Helper()
	dbtest.Each(t, func(t *testing.T, options database.Options) { test(t, Start(t, options, configure...)) })
}

// Start starts a server for the length of the test. Its clock starts at 10:00 on
// 4 January 2027 in Ecuador, unless options bring another.
func Start(t testing.TB, options database.Options, configure ...func(*server.Config)) *Env {
	t.Helper()
	e := &Env{t: t, Clock: &Clock{}, Log: &Log{}}
	if options.Clock == nil {
		e.Clock.Set(time.Date(2027, 1, 4, 10, 0, 0, 0, ecuador.Zone))
		options.Clock = e.Clock.Now
	}
	e.SRI = simulator.New(simulator.Faults{}, options.Clock)
	sri := httptest.NewServer(e.SRI)
	t.Cleanup(sri.Close)
	e.Config = server.Config{
		Database: options, MasterKey: MasterKey, Listen: "127.0.0.1:0", Wait: 20 * time.Second,
		SRI:     dispatch.Config{PruebasURL: sri.URL, ProduccionURL: sri.URL, Concurrency: 8},
		Catalog: comprobante.DefaultCatalog(), Log: slog.New(slog.NewJSONHandler(e.Log, nil)),
	}
	for _, change := range configure {
		change(&e.Config)
	}
	e.Server = e.StartNode()
	e.AddCompany(RUC)
	e.Client = e.NewClient(RUC, comprobante.Pruebas)
	return e
}

// StartNode starts one more server with the same Config.
func (e *Env) StartNode() *server.Server {
	e.t.Helper()
	node, err := server.Start(e.t.Context(), e.Config)
	Must(e.t, err)
	e.t.Cleanup(func() {
		e.SRI.SetStalled(false)
		Must(e.t, node.Close())
	})
	return node
}

// Restart stops the server and starts another, with Config as it is now.
func (e *Env) Restart() {
	e.t.Helper()
	Must(e.t, e.Server.Close())
	e.Server = e.StartNode()
	e.URL = e.Server.URL
}

// AddCompany adds a company that is ready for both environments.
func (e *Env) AddCompany(ruc string) {
	e.t.Helper()
	Must(e.t, e.Server.Tenants.AddCompany(e.t.Context(), ruc, tenants.CompanyChange{
		Signer: xadestest.Signer(e.t, ruc),
		Edit: func(emisor *comprobante.Emisor) {
			emisor.RazonSocial, emisor.DirMatriz = "EMPRESA DE PRUEBA "+ruc, "Calle Inventada 123"
			emisor.ObligadoContabilidad, emisor.FormaPago = "SI", "20"
		},
	}))
}

// NewClient returns a client with a new API key.
func (e *Env) NewClient(ruc string, ambiente comprobante.Ambiente) *Client {
	e.t.Helper()
	account, err := e.Server.Tenants.FindAccount(e.t.Context(), ruc, ambiente)
	Must(e.t, err)
	id, secret, err := e.Server.Tenants.CreateKey(e.t.Context(), account, "")
	Must(e.t, err)
	return &Client{URL: e.Server.URL, Secret: secret, KeyID: id, Account: account, t: e.t}
}

// Count returns the one number that a query of the store gives.
func (e *Env) Count(query string, args ...any) int {
	e.t.Helper()
	count, err := database.Value[int](e.Server.DB.Read(e.t.Context()), query, args...)
	Must(e.t, err)
	return count
}

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits until done is true, and fails the test if that takes a minute.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("gave up waiting until", what)
		}
	}
}

// Clock runs at the real pace from wherever it is put.
type Clock struct{ offset atomic.Int64 }

// Now is the clock's time.
func (c *Clock) Now() time.Time { return time.Now().Add(time.Duration(c.offset.Load())).Round(0) }

// Set puts the clock at an instant.
func (c *Clock) Set(now time.Time) { c.offset.Store(int64(time.Until(now))) }

// Advance moves the clock by d.
func (c *Clock) Advance(d time.Duration) { c.offset.Add(int64(d)) }

// Log keeps what is written to it. It is safe for concurrent use.
type Log struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *Log) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
