package audit_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/unavez/unavez/internal/audit"
	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/database/dbtest"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

type results struct {
	audit.Summary
	findings   []audit.Finding
	duplicates []audit.Duplicate
}

func (r *results) Finding(f audit.Finding)     { r.findings = append(r.findings, f) }
func (r *results) Duplicate(d audit.Duplicate) { r.duplicates = append(r.duplicates, d) }

func run(t testing.TB, db *database.DB) *results {
	t.Helper()
	r := &results{}
	var err error
	r.Summary, err = audit.Run(t.Context(), db, r)
	servertest.Must(t, err)
	if r.Findings != int64(len(r.findings)) || r.Duplicates != int64(len(r.duplicates)) {
		t.Fatalf("the summary miscounts: %+v", r)
	}
	return r
}

func sound(t testing.TB, db *database.DB) *results {
	t.Helper()
	r := run(t, db)
	if len(r.findings) > 0 {
		t.Fatalf("findings in a sound store: %+v", r.findings)
	}
	return r
}

func exec(t testing.TB, db *database.DB, statements ...string) {
	t.Helper()
	servertest.Must(t, db.Write(t.Context(), func(tx *database.Tx) error {
		for _, statement := range statements {
			tx.Exec(statement)
		}
		return nil
	}))
}

func keyed(e *servertest.Env, key, body string) wire.Comprobante {
	c := e.Post("/api/v1/facturas", body, "Idempotency-Key", key).Want(http.StatusAccepted).Comprobante()
	return e.Await(c.ID, store.Autorizado)
}

// rejected issues a comprobante that the SRI keeps and refuses.
func rejected(e *servertest.Env, tipo comprobante.Tipo, body string) wire.Comprobante {
	e.SRI.SetFaults(simulator.Faults{Reject: 1})
	defer e.SRI.SetFaults(simulator.Faults{})
	return e.Await(e.Issue(tipo, body).ID, store.NoAutorizado)
}

func consult(e *servertest.Env, c wire.Comprobante, want store.Estado) {
	e.Post("/api/v1/comprobantes/"+c.ID+"/consultar", "").Want(http.StatusOK)
	e.Await(c.ID, want)
}

func noteFor(factura wire.Comprobante) string {
	return fmt.Sprintf(`{"factura_id":%q,"motivo":"Devolución"}`, factura.ID)
}
