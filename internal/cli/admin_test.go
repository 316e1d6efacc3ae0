package cli_test

import (
	"context"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/unavez/unavez/internal/cli"
	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/database/dbtest"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/testkit"
	"github.com/unavez/unavez/internal/wire"
	"github.com/unavez/unavez/internal/xades/xadestest"
)

// operator types commands whose flags come from variables, as every flag can.
type operator struct{ t *testing.T }

func newOperator(t *testing.T, dir string) operator {
	t.Setenv("UNAVEZ_DATA", dir)
	t.Setenv("UNAVEZ_CERT_PASSWORD", xadestest.Password)
	return operator{t}
}

func (o operator) try(line string, more ...string) (status int, out, notes string) {
	var stdout, stderr servertest.Log
	status = cli.Run(o.t.Context(), append(strings.Fields(line), more...), &stdout, &stderr)
	return status, stdout.String(), stderr.String()
}

func (o operator) does(line string, more ...string) string {
	o.t.Helper()
	status, out, notes := o.try(line, more...)
	if status != 0 {
		o.t.Fatalf("%s: exit %d: %s", line, status, notes)
	}
	return strings.TrimSpace(out)
}

func (o operator) isRefused(cause, line string, more ...string) {
	o.t.Helper()
	if status, out, notes := o.try(line, more...); status == 0 || out != "" || !strings.Contains(notes, cause) {
		o.t.Errorf("%s: exit %d, %q, %q; want %q", line, status, out, notes, cause)
	}
}

func (o operator) lists(what string) (rows []map[string]any) {
	o.t.Helper()
	servertest.Must(o.t, json.Unmarshal([]byte(o.does(what+" list --json")), &rows))
	return rows
}

func (o operator) certificate(notAfter time.Time) string {
	return testkit.TempFile(o.t, "firma.p12", xadestest.P12(o.t, servertest.OtherRUC, notAfter))
}

const addCompany = "company add --name Tienda --address Quito --ruc " + servertest.OtherRUC

func TestCompanyAddRefusesWithTheCause(t *testing.T) {
	o := newOperator(t, filepath.Join(t.TempDir(), "new"))
	good := o.certificate(time.Now().AddDate(1, 0, 0))
	o.lists("key") // which makes no store
	o.isRefused("no store", "hold")
	o.isRefused("--cert", addCompany)
	o.isRefused("expired", addCompany+" --cert", o.certificate(time.Now().Add(-time.Hour)))
	o.isRefused("RUC", "company add --name A --address B --ruc 123 --cert", good)
	o.isRefused("forever", addCompany+" --key-ttl 24 --cert", good)
	o.isRefused("UNAVEZ_MASTER_KEY", addCompany+" --database postgres://127.0.0.1/x --cert", good)
	t.Setenv("UNAVEZ_CERT_PASSWORD", "otra")
	o.isRefused("password", addCompany+" --cert", good)
	if rows := o.lists("company"); len(rows) != 0 {
		t.Errorf("got %v", rows)
	}
	t.Setenv("UNAVEZ_CERT_PASSWORD", xadestest.Password)
	o.does(addCompany+" --cert", good)
	o.isRefused("company set", addCompany+" --cert", good)
}

func TestAFolderAndADatabaseFromTheEnvironmentAreNotMistakenForEachOther(t *testing.T) {
	dir := t.TempDir()
	o := newOperator(t, "")
	t.Setenv("UNAVEZ_MASTER_KEY", servertest.MasterKey)
	o.does(addCompany+" --data", dir, "--cert", o.certificate(time.Now().AddDate(1, 0, 0)))
	t.Setenv("UNAVEZ_DATABASE", dbtest.Postgres(t).URL)
	o.isRefused("UNAVEZ_DATABASE names another", "hold --data", dir)
	if listed := o.does("company list --database= --data", dir); !strings.Contains(listed, servertest.OtherRUC) {
		t.Errorf("the folder has %q", listed)
	}
	t.Setenv("UNAVEZ_DATA", dir)
	if rows := o.lists("company"); len(rows) != 0 {
		t.Errorf("the database has %v", rows)
	}
}

func TestHelpAndVersionAsPeopleAskForThem(t *testing.T) {
	o := operator{t}
	for line, says := range map[string]string{"help": "Commands:", "help company add": "--ruc=RUC ", "--version": "unavez "} {
		if out := o.does(line); !strings.Contains(out, says) {
			t.Errorf("%s: %s", line, out)
		}
	}
}

func TestCommandsReachARunningServer(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("UNAVEZ_MASTER_KEY", servertest.MasterKey)
	e, o := servertest.Start(t, database.Options{Dir: dir}), newOperator(t, dir)
	reached := func() { e.Clock.Advance(2 * time.Second) }
	o.does(addCompany+" --cert", o.certificate(time.Now().AddDate(90, 0, 0)), "--branch", "2=Av. Solano; local 3, Cuenca")
	t.Setenv("UNAVEZ_RUC", servertest.OtherRUC)

	o.isRefused("--obligado-contabilidad", "key create --env produccion")
	o.does("company set --obligado-contabilidad Sí --payment 1 --key-ttl forever")
	if live := o.does("key create --env Producción"); !regexp.MustCompile(`^uv_live_\w+$`).MatchString(live) {
		t.Errorf("printed %q", live)
	}

	e.Secret = o.does("key create --env pruebas --series 2-1")
	o.does("series set --env pruebas --type facturas --series 002-001 --next 000000100")
	o.isRefused("never goes backward", "series set --env pruebas --type facturas --series 002-001 --next 99")
	o.does("credits add --env pruebas 1")
	issued := e.Issue(comprobante.Factura, servertest.Factura)
	if xml := e.Get("/v1/comprobantes/" + issued.ID + "/xml").Body; issued.Numero != "002-001-000000100" ||
		!strings.Contains(xml, "local 3, Cuenca") || !strings.Contains(xml, "<formaPago>01<") {
		t.Errorf("got %s: %s", issued.Numero, xml)
	}
	e.Post("/api/v1/facturas", servertest.Factura).Want(http.StatusPaymentRequired)
	o.does("credits unlimited --env pruebas")
	var cuenta wire.Cuenta
	if e.Get("/v1/cuenta").Decode(&cuenta); cuenta.Creditos != nil || cuenta.RazonSocial != "Tienda" {
		t.Errorf("got %+v", cuenta)
	}

	o.does("hold")
	e.Post("/api/v1/facturas", servertest.Factura).Refused(409, "issuer_not_ready")
	if rows := o.lists("series"); len(rows) != 1 || rows[0]["held"] != true || rows[0]["next"] != 101.0 {
		t.Errorf("got %v", rows)
	}
	o.does("series set --env pruebas --type factura --series 002-001 --next 101")
	e.Issue(comprobante.Factura, servertest.Factura)

	keys := o.lists("key")
	id := keys[len(keys)-1]["id"].(string)
	if strings.Contains(o.does("key list"), e.Secret) {
		t.Error("the listing shows a secret")
	}
	rotated := o.does("key rotate", id)
	reached()
	e.Get("/v1/cuenta").Want(http.StatusUnauthorized)
	e.Secret = rotated
	e.Get("/v1/cuenta").Want(http.StatusOK)
	o.does("key revoke", id)
	reached()
	e.Get("/v1/cuenta").Want(http.StatusUnauthorized)
}

func TestServeRefusesSettingsThatCannotWork(t *testing.T) {
	o := newOperator(t, t.TempDir())
	const serve = "serve --listen 127.0.0.1:0 --sri-pruebas http://127.0.0.1:1 --sri-produccion http://127.0.0.1:1 "
	o.isRefused("25s", serve+"--wait 26s")
	o.isRefused("--sri-concurrency", serve+"--sri-concurrency 0")
	o.isRefused("--tls-key", serve+"--tls-cert a.pem")
	o.isRefused("rates.csv", serve+"--rates", testkit.TempFile(t, "rates.csv", []byte("not,a\ncatalogue")))
}

func TestTheDemoEndsInOneComprobanteAndKeepsOutOfARealStore(t *testing.T) {
	o := newOperator(t, t.TempDir())
	for range 2 {
		ctx, stop := context.WithCancel(t.Context())
		var out servertest.Log
		status := make(chan int, 1)
		go func() { status <- cli.Run(ctx, []string{"demo", "--listen", "127.0.0.1:0"}, &out, &out) }()
		servertest.Eventually(t, "the demo is serving", func() bool { return len(status) > 0 || strings.Contains(out.String(), "Ctrl+C") })
		stop()
		if <-status != 0 || !strings.Contains(out.String(), "Idempotent-Replayed: true") || !strings.Contains(out.String(), "1 comprobante, 1 credit used, 1 submission") {
			t.Fatal(out.String())
		}
	}
	o.does(addCompany+" --cert", o.certificate(time.Now().AddDate(1, 0, 0)))
	o.isRefused("company of yours", "demo --listen 127.0.0.1:0")
}
