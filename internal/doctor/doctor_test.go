package doctor_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/database/dbtest"
	"github.com/unavez/unavez/internal/doctor"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/tenants"
	"github.com/unavez/unavez/internal/xades"
	"github.com/unavez/unavez/internal/xades/xadestest"
)

// each starts at the real time, which is the one in the simulator's Date header.
func each(t *testing.T, test func(*testing.T, *servertest.Env)) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		e.Clock.Set(time.Now())
		test(t, e)
	})
}

func examine(t *testing.T, e *servertest.Env) (lines []string) {
	t.Helper()
	servertest.Must(t, (&doctor.Doctor{
		DB: e.Server.DB, Tenants: e.Server.Tenants, Dir: e.Config.Database.Dir, Now: time.Now,
		SRI:    map[comprobante.Ambiente]string{comprobante.Pruebas: e.Config.SRI.PruebasURL, comprobante.Produccion: e.Config.SRI.ProduccionURL},
		Report: func(f doctor.Finding) { lines = append(lines, string(f.Level)+" "+f.Check+" "+f.Text) },
	}).Run(t.Context()))
	return lines
}

// finds takes pairs of how a line starts and what it says.
func finds(t *testing.T, e *servertest.Env, pairs ...string) {
	t.Helper()
	lines := examine(t, e)
	for pair := range slices.Chunk(pairs, 2) {
		if !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, pair[0]) && strings.Contains(line, pair[1]) }) {
			t.Errorf("no %q in:\n%s", pair, strings.Join(lines, "\n"))
		}
	}
}

func write(t *testing.T, e *servertest.Env, statement string, args ...any) {
	t.Helper()
	servertest.Must(t, e.Server.DB.Write(t.Context(), func(tx *database.Tx) error {
		tx.Exec(statement, args...)
		return nil
	}))
}

func TestAHealthyInstallationAsksOnceAndSubmitsNothing(t *testing.T) {
	each(t, func(t *testing.T, e *servertest.Env) {
		settings := e.Count(`SELECT count(*) FROM settings`)
		finds(t, e, "ok store", "written", "ok certificate", "days left", "ok series", "0 open", "ok backlog", "none",
			"ok credits", "unmetered", "ok sri pruebas", "answered", "ok clock pruebas", "within")
		if e.SRI.Calls(simulator.Reception) != 0 || e.SRI.Calls(simulator.Authorization) != 1 || e.Count(`SELECT count(*) FROM settings`) != settings {
			t.Errorf("%d submissions, %d queries", e.SRI.Calls(simulator.Reception), e.SRI.Calls(simulator.Authorization))
		}
		if e.Server.DB.Shared() { // the tests' cluster does not sync
			finds(t, e, "failure postgres", "fsync is off", "ok clock", "agrees with PostgreSQL")
		} else {
			finds(t, e, "", "free in "+e.Config.Database.Dir)
		}
	})
}

func TestCertificates(t *testing.T) {
	each(t, func(t *testing.T, e *servertest.Env) {
		signer, err := xades.Open(xadestest.P12(t, servertest.OtherRUC, time.Now().Add(10*24*time.Hour+time.Hour)), xadestest.Password, time.Now())
		servertest.Must(t, err)
		servertest.Must(t, e.Server.Tenants.SetCompany(t.Context(), servertest.RUC, tenants.CompanyChange{Signer: signer}))
		finds(t, e, "warning certificate", "days left: 10.", "warning certificate", "carries the RUC "+servertest.OtherRUC)
		e.Clock.Advance(11 * 24 * time.Hour)
		finds(t, e, "failure certificate", "expired on")
		e.AddCompany(servertest.OtherRUC)
		write(t, e, `UPDATE certificates SET sealed_key = ?`, []byte("damaged"))
		finds(t, e, "failure certificate "+servertest.OtherRUC, "cannot be opened")
	})
}

func TestSeriesAndCredits(t *testing.T) {
	each(t, func(t *testing.T, e *servertest.Env) {
		e.NewClient(servertest.RUC, comprobante.Produccion)
		e.Meter(11)
		key := store.SeriesKey{AccountID: e.Account.ID, Tipo: comprobante.Factura, Code: "001-001"}
		servertest.Must(t, e.Server.Tenants.SetSeries(t.Context(), key, store.LastNumber-19))
		finds(t, e, "failure series", "produccion: it has an API key but no open series", "warning series", "20 numbers left",
			"ok credits", "11 left", "ok sri produccion", "answered")
		for range 10 {
			e.Issue(comprobante.Factura, servertest.Factura)
		}
		finds(t, e, "warning credits", "only 1 left, and 10 were issued")
		e.Issue(comprobante.Factura, servertest.Factura)
		_, err := e.Server.Tenants.Hold(t.Context())
		servertest.Must(t, err)
		finds(t, e, "failure credits", "unavez credits add --ruc "+servertest.RUC+" --env pruebas N", "failure series", "--type facturas --series 001-001 --next N")
	})
}

func TestSRIAndBacklog(t *testing.T) {
	each(t, func(t *testing.T, e *servertest.Env) {
		e.SRI.Script(simulator.Authorization, simulator.Redirect, simulator.Fault)
		finds(t, e, "ok sri", "answered")
		e.SRI.SetDown(true)
		e.Post("/api/v1/facturas", servertest.Factura).Want(http.StatusAccepted)
		finds(t, e, "failure sri", "(network)", "ok backlog", "1 not final")
		e.Clock.Advance(time.Hour)
		finds(t, e, "warning backlog", "the oldest for 1h")
		e.Clock.Advance(24 * time.Hour)
		finds(t, e, "failure backlog", "unavez serve")
	})
}

func TestClock(t *testing.T) {
	each(t, func(t *testing.T, e *servertest.Env) {
		e.Clock.Set(time.Now().Add(30 * time.Second))
		finds(t, e, "warning clock", "ahead of the SRI")
		e.Clock.Set(time.Now().Add(-time.Hour))
		finds(t, e, "failure clock", "behind the SRI")
		if e.Server.DB.Shared() {
			finds(t, e, "warning clock", "and PostgreSQL")
		}
	})
}

func TestPostgresSettings(t *testing.T) {
	t.Parallel()
	cluster := dbtest.OwnCluster(t, "fsync=on", "synchronous_commit=local", "synchronous_standby_names=absent")
	e := servertest.Start(t, database.Options{URL: cluster.URL})
	finds(t, e, "ok postgres", "fsync and full_page_writes are on", "warning postgres", "wait for no standby")
	write(t, e, `ALTER TABLE settings ADD CHECK (name <> 'write_check')`)
	finds(t, e, "failure store", "cannot be written")
}
