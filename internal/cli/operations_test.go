package cli_test

import (
	"archive/zip"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/unavez/unavez/internal/cli"
	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/vault"
)

// simulated adds the flags that point a command at an Env's simulator.
func simulated(e *servertest.Env, args ...string) []string {
	return append(args, "--sri-pruebas", e.Config.SRI.PruebasURL, "--sri-produccion", e.Config.SRI.ProduccionURL)
}

func thisMonth(e *servertest.Env) string {
	return string(comprobante.Today(e.Server.DB.Now().Time()))[:7]
}

func TestResendAndReconcileReachTheRunningServer(t *testing.T) {
	t.Parallel()
	e, dir := twoLookalikes(t)
	e.SRI.Script(simulator.Reception, simulator.Reject("39"))
	c := e.Issue(comprobante.Factura, servertest.Factura)
	resend := []string{"resend", "--data", dir, "--ruc", servertest.RUC, "--env", "pruebas", "--codigo", "39"}
	recoveryRun(t, 0, resend, "Rejected with code 39 in pruebas: 1 resent.")
	e.Await(c.ID, store.Autorizado)
	recoveryRun(t, 0, resend, "Rejected with code 39: none.")

	e.SRI.Annul(c.ClaveAcceso)
	reconcile := simulated(e, "reconcile", "--data", dir, "--month", thisMonth(e))
	recoveryRun(t, 0, append(reconcile, "--env", "produccion"), ": none.")
	recoveryRun(t, 1, append(reconcile, "--ruc", servertest.OtherRUC), "there is no company")
	recoveryRun(t, 0, reconcile, c.Numero+" "+c.ID+" changed: AUTORIZADO -> ANULADO", "in pruebas: 1 changed, 2 unchanged.", "1 of 3…")
	e.SRI.SetFaults(simulator.Faults{FalseZero: 1})
	recoveryRun(t, 1, reconcile, "2 of 3 could not be done")
}

func TestExportIsWholeOrAbsent(t *testing.T) {
	e, dir := twoLookalikes(t)
	t.Chdir(t.TempDir())
	export := func(more ...string) []string {
		return append([]string{"export", "--data", dir, "--month", thisMonth(e)}, more...)
	}
	interrupted, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	if status := cli.Run(interrupted, export(), io.Discard, onWrite(interrupt)); status != 1 {
		t.Errorf("interrupted, it ends with %d", status)
	}
	recoveryRun(t, 1, export("--env", "produccion"), "was not written", "no comprobante was issued")
	recoveryRun(t, 1, export("--out", filepath.Join(dir, vault.KeyFile)), "is not a .zip file")
	recoveryRun(t, 2, []string{"export", "--data", dir, "--month", "13/2027"}, "is not a month")
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Fatalf("failed exports left %v", left)
	}

	name := "unavez-" + thisMonth(e) + ".zip"
	for range 2 {
		if out := recoveryRun(t, 0, export(), "in pruebas: 2 exported."); out != name+"\n" {
			t.Fatalf("it printed %q", out)
		}
	}
	written, err := os.ReadFile(name)
	servertest.Must(t, err)
	for _, content := range []string{string(written), recoveryRun(t, 0, export("--out", "-"))} {
		if archive, err := zip.NewReader(strings.NewReader(content), int64(len(content))); err != nil || len(archive.File) != 4 {
			t.Errorf("not a ZIP of two XML and two CSV files: %v", err)
		}
	}
}

type onWrite func()

func (f onWrite) Write(text []byte) (int, error) {
	f()
	return len(text), nil
}

func TestDoctorExitsOneOnFailure(t *testing.T) {
	t.Parallel()
	e, dir := twoLookalikes(t)
	doctor := simulated(e, "doctor", "--data", dir)
	recoveryRun(t, 0, doctor, "ok       sri", "No failure.")
	recoveryRun(t, 0, []string{"hold", "--data", dir})
	recoveryRun(t, 1, doctor, "failure  series", "failures: 1")
	recoveryRun(t, 1, simulated(e, "doctor", "--data", t.TempDir()), "failure  store", "there is no store")
	servertest.Must(t, os.WriteFile(filepath.Join(dir, vault.KeyFile), []byte(strings.ToLower(servertest.MasterKey)), 0o600))
	recoveryRun(t, 1, doctor, "failure  store", "not the master key")
}
