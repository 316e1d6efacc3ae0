package metrics_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/api"
	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/database/dbtest"
	"github.com/unavez/unavez/internal/metrics"
	"github.com/unavez/unavez/internal/server"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

const account = `{env="pruebas",ruc="` + servertest.RUC + `"}`

func withMetrics(c *server.Config) { c.Metrics.Listen = "127.0.0.1:0" }

// scraper is a client of the address that the log gives for metrics.
func scraper(e *servertest.Env) *servertest.Client {
	c := *e.Client
	c.URL = regexp.MustCompile(`"url":"([^"]+)/metrics"`).FindStringSubmatch(e.Log.String())[1]
	return &c
}

func value(t *testing.T, page, series string) float64 {
	t.Helper()
	_, rest, _ := strings.Cut(page, "\n"+series+" ")
	line, _, _ := strings.Cut(rest, "\n")
	number, err := strconv.ParseFloat(line, 64)
	if err != nil {
		t.Fatalf("no %s in:\n%s", series, page)
	}
	return number
}

func wantValues(t *testing.T, page string, want map[string]float64) {
	t.Helper()
	for series, number := range want {
		if got := value(t, page, series); got != number {
			t.Errorf("%s is %v, want %v", series, got, number)
		}
	}
}

func TestRequestsAndSRICallsAreCountedWithoutSecrets(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		e.SRI.Script(simulator.Reception, simulator.AfterStoring(simulator.Redirect))
		var issued wire.Comprobante
		for range 3 {
			issued = e.Post("/v1/comprobantes/facturas", servertest.Factura, "Idempotency-Key", "order-90210").Want(http.StatusCreated).Comprobante()
		}
		e.Post("/v1/comprobantes/facturas", `{}`, "Idempotency-Key", "order-90210").Want(http.StatusConflict)
		e.Post("/v1/comprobantes/"+issued.ID+"/reenviar", "").Want(http.StatusConflict)
		e.Get("/v1/comprobantes?identificacion=0991234567001").Want(http.StatusOK)
		e.Get("/metrics").Want(http.StatusNotFound)
		scraper(e).Get("/v1/cuenta").Want(http.StatusNotFound)

		var page string
		servertest.Eventually(t, "the last request is counted", func() bool {
			page = scraper(e).Get("/metrics").Want(http.StatusOK).Body
			return strings.Contains(page, `route="GET /v1/comprobantes"`)
		})
		wantValues(t, page, map[string]float64{
			`unavez_requests_total{route="POST /v1/comprobantes/facturas",status="201"}`:      3,
			`unavez_requests_total{route="POST /v1/comprobantes/{id}/reenviar",status="409"}`: 1,
			`unavez_request_duration_seconds_count{route="POST /v1/comprobantes/facturas"}`:   4,
			`unavez_idempotency_replays_total{dialect="Golem"}`:                               2,
			`unavez_idempotency_conflicts_total{dialect="Golem"}`:                             1,
			`unavez_idempotency_conflicts_total{dialect="Emitoo"}`:                            0,
			`unavez_sri_errors_total{env="pruebas",kind="redirect",service="reception"}`:      1,
			`unavez_sri_call_duration_seconds_count{env="pruebas",service="reception"}`:       1,
		})
		for _, private := range []string{e.Secret, "order-90210", "0991234567001", "ACME", issued.ID, issued.ClaveAcceso, "unavez_credits{", `env="produccion"`} {
			if strings.Contains(page, private) {
				t.Errorf("the metrics show %s", private)
			}
		}
	}, withMetrics)
}

func TestGaugesFollowTheStore(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		e.Meter(5)
		e.SRI.SetStalled(true)
		first := e.Post("/api/v1/facturas", servertest.Factura).Want(http.StatusAccepted).Comprobante()
		e.Clock.Advance(10 * time.Minute)
		second := e.Post("/api/v1/facturas", servertest.Factura).Want(http.StatusAccepted).Comprobante()
		_, err := e.Server.Tenants.Hold(t.Context())
		servertest.Must(t, err)

		page := scraper(e).Get("/metrics").Body
		wantValues(t, page, map[string]float64{
			"unavez_store_up": 1, "unavez_backlog" + account: 2, "unavez_credits" + account: 3, "unavez_series_held" + account: 1,
			`unavez_certificate_expiry_timestamp_seconds{ruc="` + servertest.RUC + `"}`: float64(e.Account.Company.NotAfter / 1000),
		})
		if age := value(t, page, "unavez_backlog_age_seconds"+account); age < 600 || age > 900 {
			t.Errorf("the backlog's age is %v", age)
		}
		e.SRI.SetStalled(false)
		e.Await(first.ID, store.Autorizado)
		e.Await(second.ID, store.Autorizado)
		wantValues(t, scraper(e).Get("/metrics").Body, map[string]float64{"unavez_backlog" + account: 0, "unavez_backlog_age_seconds" + account: 0})
	}, withMetrics)
}

func scrape(m *metrics.Metrics) string {
	page := httptest.NewRecorder()
	m.Handler().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return page.Body.String()
}

func TestAScrapeOutlivesTheStore(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, options database.Options) {
		db, err := database.Open(t.Context(), options)
		servertest.Must(t, err)
		servertest.Must(t, db.Close())
		page := scrape(metrics.New(db, slog.New(slog.DiscardHandler)))
		wantValues(t, page, map[string]float64{"unavez_store_up": 0, `unavez_idempotency_replays_total{dialect="Golem"}`: 0})
	})
}

func BenchmarkRequest(b *testing.B) {
	m := metrics.New(nil, nil)
	for b.Loop() {
		m.Request(api.Outcome{Dialect: wire.Emitoo, Route: "POST /api/v1/facturas", Status: http.StatusAccepted, Replayed: true, Took: time.Millisecond})
	}
}

// BenchmarkScrape has 1,000 companies and 1,000,000 comprobantes, first all
// final and then, as in an outage, with a tenth of each company's waiting.
func BenchmarkScrape(b *testing.B) {
	for name, options := range map[string]func(testing.TB) database.Options{
		"sqlite": func(b testing.TB) database.Options { return database.Options{Dir: b.TempDir()} }, "postgres": dbtest.Postgres,
	} {
		b.Run(name, func(b *testing.B) {
			db := dbtest.Open(b, options(b))
			for company := range 1000 {
				servertest.Must(b, db.Write(b.Context(), func(tx *database.Tx) error { return addBusyCompany(tx, company) }))
			}
			m := metrics.New(db, slog.Default())
			measure := func(b *testing.B) {
				for b.Loop() {
					scrape(m)
				}
			}
			b.Run("drained", measure)
			for company := range int64(1000) {
				servertest.Must(b, db.Write(b.Context(), func(tx *database.Tx) error {
					tx.Exec(`UPDATE comprobantes SET estado = 'PENDIENTE' WHERE series_id = ? AND secuencial > 900`, company)
					tx.Exec(`INSERT INTO events SELECT id, 1, 1, estado, '' FROM comprobantes WHERE series_id = ? AND secuencial > 900`, company)
					return nil
				}))
			}
			b.Run("outage", measure)
		})
	}
}

func addBusyCompany(tx *database.Tx, n int) (err error) {
	company := &store.Company{Emisor: comprobante.Emisor{RUC: fmt.Sprintf("%010d001", n)}}
	if company.CertificateID, err = store.InsertCertificate(tx, &store.Certificate{DER: []byte{0}, SealedKey: []byte{0}, KeyInfo: []byte{0}}); err != nil {
		return err
	}
	if err := store.InsertCompany(tx, company); err != nil {
		return err
	}
	live, err := store.AccountByRUC(tx, company.Emisor.RUC, comprobante.Produccion)
	if err != nil {
		return err
	}
	tx.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
		INSERT INTO comprobantes (public_id, account_id, series_id, secuencial, tipo, clave, fecha, estado, version, referencia, identificacion,
			idempotency_key, duplicate_of, modifies_id, replaces_id, metered, mensajes, authorized_at, created_at, last_event)
		SELECT CAST(? AS TEXT) || i, ?, ?, i, 'factura', '', '2027-01-04', 'AUTORIZADO', 1, '', '', '', '', 0, 0, FALSE, '', 0, 0, 1 FROM n`,
		company.Emisor.RUC, live.ID, int64(n))
	store.OpenSeries(tx, store.SeriesKey{AccountID: live.ID, Tipo: comprobante.Factura, Code: "001-001"})
	return nil
}
