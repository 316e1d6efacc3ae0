package recovery

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/unavez/unavez/internal/audit"
	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/database/dbtest"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/store"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const (
	key      = servertest.MasterKey
	otherKey = "Hx4dHBsaGRgXFhUUExIREA8ODQwLCgkIBwYFBAMCAQA="
)

var must = servertest.Must

// start runs a server on SQLite, in a folder whose name needs escaping in a URI.
func start(t *testing.T) (*servertest.Env, string) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "año 100% #1")
	return servertest.Start(t, database.Options{Dir: dir}), dir
}

func post(e *servertest.Env, idempotencyKey string) *servertest.Response {
	return e.Post("/api/v1/facturas", servertest.Factura, "Idempotency-Key", idempotencyKey)
}

func backup(t *testing.T, e *servertest.Env) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "año 100% #1.db")
	_, err := Backup(t.Context(), e.Server.DB, path)
	must(t, err)
	return path
}

func wantReplay(t *testing.T, e *servertest.Env, idempotencyKey string, first *servertest.Response) {
	t.Helper()
	if again := post(e, idempotencyKey).Want(first.Status); !again.Replayed() || again.Body != first.Body {
		t.Fatalf("%s was answered %s, first %s", idempotencyKey, again.Body, first.Body)
	}
}

func wantHeld(e *servertest.Env) {
	post(e, "while-held").Refused(http.StatusConflict, "issuer_not_ready")
}

func confirm(t *testing.T, e *servertest.Env, next int64) {
	t.Helper()
	must(t, e.Server.Tenants.SetSeries(t.Context(), store.SeriesKey{AccountID: e.Account.ID, Tipo: comprobante.Factura, Code: "001-001"}, next))
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

type failOnFinding struct{ *testing.T }

func (t failOnFinding) Finding(f audit.Finding)   { t.Errorf("%+v", f) }
func (t failOnFinding) Duplicate(audit.Duplicate) {}

// sound audits a store and returns how many comprobantes it has.
func sound(t *testing.T, options database.Options) (count int64) {
	t.Helper()
	must(t, with(t.Context(), options, func(db *database.DB) error {
		summary, err := audit.Run(t.Context(), db, failOnFinding{t})
		count = summary.Comprobantes
		return err
	}))
	return count
}

func execute(t *testing.T, options database.Options, statement string) {
	t.Helper()
	must(t, with(t.Context(), options, func(db *database.DB) error {
		return db.Write(t.Context(), func(tx *database.Tx) error {
			tx.Exec(statement)
			return nil
		})
	}))
}

func count(t *testing.T, options database.Options, from string) (n int) {
	t.Helper()
	must(t, with(t.Context(), options, func(db *database.DB) (err error) {
		n, err = database.Value[int](db.Read(t.Context()), `SELECT count(*) FROM `+from)
		return err
	}))
	return n
}
