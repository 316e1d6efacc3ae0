package audit_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/audit"
	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/database/dbtest"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/store"
)

// history fills a store and stops its server. By id:
//
//	1     factura 1, unmetered, expired key "old"
//	2, 3  facturas 2 and 3, live keys "old" and "new"
//	4     factura 10, after a jump; rejected, then resent
//	5, 6  whole notes of 2 and 3
//	7     factura 11, still with the SRI
func history(t *testing.T, e *servertest.Env) {
	keyed(e, "old", servertest.Factura)
	e.Clock.Advance(25 * time.Hour)
	_, err := e.Server.Tenants.AddCredits(t.Context(), e.Account.ID, 100)
	servertest.Must(t, err)
	second := keyed(e, "old", servertest.With(servertest.Factura, `"referencia":"B"`))
	third := keyed(e, "new", servertest.Factura)
	servertest.Must(t, e.Server.Tenants.SetSeries(t.Context(), store.SeriesKey{AccountID: e.Account.ID, Tipo: comprobante.Factura, Code: "001-001"}, 10))
	resent := rejected(e, comprobante.Factura, servertest.Factura)
	e.Post("/api/v1/comprobantes/"+resent.ID+"/reenviar", strings.Replace(servertest.Factura, "75.0", "80", 1)).Want(http.StatusAccepted)
	e.Await(resent.ID, store.Autorizado)
	e.Issue(comprobante.NotaCredito, noteFor(second))
	e.Issue(comprobante.NotaCredito, noteFor(third))
	e.SRI.SetDown(true)
	e.Await(e.Post("/api/v1/facturas", servertest.Factura).Want(http.StatusAccepted).Comprobante().ID, store.EnProceso)
	servertest.Must(t, e.Server.Close())
}

var damages = []struct{ name, statement, check, problem string }{
	{"lives overlap", `UPDATE idempotency_keys SET expires_at = expires_at + 86400000 WHERE comprobante_id = 1`, "keys", "previous life"},
	{"key of another comprobante", `UPDATE idempotency_keys SET comprobante_id = 4 WHERE name = 'new'`, "keys", "made with another key"},
	{"key lost", `DELETE FROM idempotency_keys WHERE name = 'new'`, "keys", "not stored exactly once"},
	{"key used twice", `UPDATE comprobantes SET idempotency_key = 'new' WHERE id = 4`, "keys", "not stored exactly once"},
	{"reply lost", `DELETE FROM replies WHERE comprobante_id = 3`, "keys", "no stored reply"},
	{"reply of another", `UPDATE replies SET body = (SELECT body FROM replies WHERE comprobante_id = 2) WHERE comprobante_id = 3`, "keys", "names another"},

	{"jump unrecorded", `DELETE FROM series_jumps`, "numbers", "numbers 4 to 9: neither"},
	{"number inside a jump", `UPDATE series_jumps SET to_number = 11`, "numbers", "number 10: accounted for twice"},
	{"gap", `UPDATE comprobantes SET secuencial = 12 WHERE id = 3`, "numbers", "number 3: neither"},
	{"next behind", `UPDATE series SET next_number = 11 WHERE tipo = 'factura'`, "numbers", "next number is 11"},
	{"next ahead", `UPDATE series SET next_number = 13 WHERE tipo = 'factura'`, "numbers", "number 12: neither"},

	{"debit lost", `DELETE FROM ledger WHERE comprobante_id = 3`, "credits", "exactly one debit"},
	{"unmetered charged", `UPDATE comprobantes SET metered = FALSE WHERE id = 3`, "credits", "was charged"},
	{"balance", `UPDATE accounts SET credits = credits + 1`, "credits", "sum of its ledger"},
	{"balance lost", `UPDATE accounts SET credits = NULL`, "credits", "sum of its ledger"},

	{"clave invalid", `UPDATE comprobantes SET clave = substr(clave, 2) WHERE id = 4`, "claves", "49 digits"},
	{"clave of another", `UPDATE comprobantes SET clave = (SELECT clave FROM comprobantes WHERE id = 3) WHERE id = 4`, "claves", "another date, type, number"},
	{"date", `UPDATE comprobantes SET fecha = '2027-02-01' WHERE id = 4`, "claves", "another date"},
	{"series renamed", `UPDATE series SET code = '002-001'`, "claves", "its series"},
	{"series lost", `UPDATE comprobantes SET series_id = 99 WHERE id = 4`, "claves", "its series"},
	{"earlier XML of another", `UPDATE versions SET document = (SELECT document FROM versions WHERE comprobante_id = 3) WHERE comprobante_id = 4 AND version = 1`, "claves", "XML of version 1"},

	{"total", `UPDATE versions SET summary = replace(summary, '86.25', '86.26') WHERE comprobante_id = 1`, "totals", "a total"},
	{"tax", `UPDATE versions SET summary = replace(summary, '"base":"75.00"', '"base":"76.00"') WHERE comprobante_id = 1`, "totals", "a tax"},
	{"buyer", `UPDATE versions SET summary = replace(summary, 'ACME', 'EMCA') WHERE comprobante_id = 1`, "totals", "other party"},

	{"summary unreadable", `UPDATE versions SET summary = '{' WHERE comprobante_id = 2`, "documents", "summary of version 1"},
	{"messages unreadable", `UPDATE comprobantes SET mensajes = '{' WHERE id = 1`, "documents", "messages"},
	{"XML cut", `UPDATE versions SET document = substr(document, 1, 100) WHERE comprobante_id = 1`, "documents", "version 1 is damaged"},
	{"earlier version lost", `DELETE FROM versions WHERE comprobante_id = 4 AND version = 1`, "documents", "version 1 is missing"},
	{"shown version lost", `DELETE FROM versions WHERE comprobante_id = 4 AND version = 2`, "documents", "version 2 is missing"},
	{"search column", `UPDATE comprobantes SET referencia = 'C' WHERE id = 2`, "documents", "searches"},

	{"text changed after signing", `UPDATE versions SET document = (SELECT document FROM versions WHERE comprobante_id = 4 AND version = 1) WHERE comprobante_id = 4`, "signatures", "version 2: the digest"},
	{"signature of another", `UPDATE signatures SET envelope = (SELECT envelope FROM signatures WHERE comprobante_id = 2) WHERE comprobante_id = 1`, "signatures", "digest"},
	{"signature lost", `DELETE FROM signatures WHERE comprobante_id = 1`, "signatures", "no signature"},
	{"earlier signature lost", `DELETE FROM signatures WHERE comprobante_id = 4 AND version = 1`, "signatures", "no signature"},
	{"certificate lost", `UPDATE signatures SET certificate_id = 99 WHERE comprobante_id = 1`, "signatures", "version 1"},

	{"job lost", `DELETE FROM outbox WHERE subject_id = 7`, "work", "no work scheduled"},
	{"job in another lane", `UPDATE outbox SET lane = 'produccion:2' WHERE subject_id = 7`, "work", "no work scheduled"},
	{"job of nothing", `UPDATE outbox SET subject_id = 99 WHERE subject_id = 7`, "work", "does not exist"},

	{"state without event", `UPDATE comprobantes SET estado = 'ANULADO' WHERE id = 1`, "history", "events end at"},
	{"illegal transition", `UPDATE events SET estado = 'ANULADO' WHERE comprobante_id = 4 AND estado = 'NO_AUTORIZADO'`, "history", `from "EN_PROCESO" to "ANULADO"`},
	{"authorised twice", `UPDATE events SET estado = 'AUTORIZADO' WHERE comprobante_id = 1 AND estado = ''`, "history", `from "AUTORIZADO" to "AUTORIZADO"`},
	{"event lost", `DELETE FROM events WHERE comprobante_id = 1 AND estado = ''`, "history", "events are missing"},
	{"authorisation time lost", `UPDATE comprobantes SET authorized_at = 0 WHERE id = 1`, "history", "time of authorisation"},
	{"version without reenviar", `INSERT INTO versions SELECT 7, 2, summary, document FROM versions WHERE comprobante_id = 7`, "history", "has 2 versions"},
	{"signed without event", `UPDATE events SET estado = '' WHERE comprobante_id = 7 AND position > 1; UPDATE comprobantes SET estado = 'PENDIENTE' WHERE id = 7`, "history", "no event tells"},

	{"day miscounted", `UPDATE series_days SET issued = issued + 1 WHERE first_id = 1`, "days", "stored count"},
	{"day lost", `DELETE FROM series_days WHERE first_id = 1`, "days", "stored count"},
	{"day invented", `INSERT INTO series_days VALUES (1, '2026-01-01', 1, 1, 1, 1)`, "days", "stored count"},

	{"over-credited", `UPDATE comprobantes SET modifies_id = 2 WHERE id = 6`, "notes", "credits more"},
	{"note of nothing", `UPDATE comprobantes SET modifies_id = 99 WHERE id = 6`, "links", "does not have"},
	{"comprobante lost", `DELETE FROM ledger WHERE comprobante_id = 6; DELETE FROM comprobantes WHERE id = 6`, "links", "rows in signatures"},
}

// Children come before the tables that they refer to.
var damagedTables = []string{
	"idempotency_keys", "ledger", "replies", "series_jumps", "series_days", "versions", "signatures", "events", "outbox", "comprobantes", "series",
}

func TestEachDamageIsFound(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		history(t, e)
		db := dbtest.Open(t, e.Config.Database)
		facturas := sound(t, db).Series[0]
		if facturas.Issued != 5 || facturas.Jumped != 6 || facturas.Next != 12 || !slices.Equal(facturas.Jumps, []store.Jump{{From: 4, To: 9}}) {
			t.Errorf("the series is accounted for as %+v", facturas)
		}
		repair := []string{`UPDATE accounts SET credits = 94 WHERE ambiente = 'pruebas'`}
		for _, table := range damagedTables {
			exec(t, db, `CREATE TABLE sound_`+table+` AS SELECT * FROM `+table)
			repair = append(repair, `DELETE FROM `+table)
		}
		for _, table := range slices.Backward(damagedTables) {
			repair = append(repair, `INSERT INTO `+table+` SELECT * FROM sound_`+table)
		}
		for _, damage := range damages {
			exec(t, db, strings.Split(damage.statement, "; ")...)
			found := run(t, db).findings
			if !slices.ContainsFunc(found, func(f audit.Finding) bool {
				return f.Check == damage.check && strings.Contains(f.Problem, damage.problem)
			}) {
				t.Errorf("%s: want [%s] %s, got %+v", damage.name, damage.check, damage.problem, found)
			}
			exec(t, db, repair...)
		}
		sound(t, db)
	})
}

// A signature that is valid in itself, but of a text that is not the stored one.
func TestSignatureOfAnotherTextIsFound(t *testing.T) {
	servertest.Each(t, func(t *testing.T, e *servertest.Env) {
		history(t, e)
		db := dbtest.Open(t, e.Config.Database)
		versions, err := store.Versions(db.Read(t.Context()), 4)
		servertest.Must(t, err)
		swapped := versions[1]
		swapped.Signed = versions[0].Signed
		certificate, err := store.CertificateByID(db.Read(t.Context()), 1)
		servertest.Must(t, err)
		servertest.Must(t, db.Write(t.Context(), func(tx *database.Tx) error {
			tx.Exec(`DELETE FROM signatures WHERE comprobante_id = 4 AND version = 2`)
			store.NewSignature(4, &swapped, 1, certificate.KeyInfo).Insert(tx)
			return nil
		}))
		if found := run(t, db).findings; len(found) != 1 || !strings.Contains(found[0].Problem, "of another text") {
			t.Errorf("got %+v", found)
		}
	})
}

func TestCorruptSQLiteFileIsFound(t *testing.T) {
	t.Parallel()
	options := database.Options{Dir: t.TempDir()}
	e := servertest.Start(t, options)
	page := e.Count(`SELECT (rootpage - 1) * (SELECT page_size FROM pragma_page_size) FROM sqlite_schema WHERE name = 'comprobantes_identificacion'`)
	history(t, e)
	path := filepath.Join(options.Dir, database.SQLiteFile)
	content, err := os.ReadFile(path)
	servertest.Must(t, err)
	content[page+strings.Index(string(content[page:]), "0991234567001")] = '1'
	servertest.Must(t, os.WriteFile(path, content, 0o600))
	if found := run(t, dbtest.Open(t, e.Config.Database)).findings; len(found) == 0 || found[0].Check != "integrity" {
		t.Errorf("got %+v", found)
	}
}
