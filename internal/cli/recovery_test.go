package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/unavez/unavez/internal/audit"
	"github.com/unavez/unavez/internal/cli"
	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/database/dbtest"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/vault"
)

// recoveryRun runs a command, checks its status and that it says each text, and returns its standard output.
func recoveryRun(t *testing.T, status int, args []string, texts ...string) string {
	t.Helper()
	var out, notes strings.Builder
	if got := cli.Run(t.Context(), args, &out, &notes); got != status {
		t.Fatalf("%v ended with %d, want %d: %s%s", args, got, status, &out, &notes)
	}
	for _, text := range texts {
		if !strings.Contains(out.String()+notes.String(), text) {
			t.Errorf("%v does not say %q: %s%s", args, text, &out, &notes)
		}
	}
	return out.String()
}

// keyedFolder returns a folder that has only the test servers' master key.
func keyedFolder(t *testing.T) string {
	dir := t.TempDir()
	servertest.Must(t, os.WriteFile(filepath.Join(dir, vault.KeyFile), []byte(servertest.MasterKey), 0o600))
	return dir
}

// twoLookalikes starts a server that has issued one sale twice.
func twoLookalikes(t *testing.T) (*servertest.Env, string) {
	dir := keyedFolder(t)
	e := servertest.Start(t, database.Options{Dir: dir, Clock: time.Now})
	for range 2 {
		e.Issue(comprobante.Factura, servertest.With(servertest.Factura, `"referencia":"A-1"`))
	}
	return e, dir
}

func TestVerifyCommand(t *testing.T) {
	t.Parallel()
	e, dir := twoLookalikes(t)
	var report struct {
		Findings   []audit.Finding   `json:"findings"`
		Duplicates []audit.Duplicate `json:"possible_duplicates"`
		Summary    audit.Summary     `json:"summary"`
		OK         bool              `json:"ok"`
	}
	verify := func(status int, texts ...string) {
		t.Helper()
		recoveryRun(t, status, []string{"verify", "--data", dir}, texts...)
		text := recoveryRun(t, status, []string{"verify", "--data", dir, "--json"})
		servertest.Must(t, json.Unmarshal([]byte(text), &report, json.RejectUnknownMembers(true)))
		if report.OK != (status == 0) || len(report.Findings) != 2*status || len(report.Duplicates) != 1 || report.Summary.Series[0].Issued != 2 {
			t.Errorf("got %s", text)
		}
	}
	verify(0, "facturas  001-001  2       0       3", "Possible duplicate: cmp_", "same type, referencia", "All invariants hold.")
	servertest.Must(t, e.Server.DB.Write(t.Context(), func(tx *database.Tx) error {
		tx.Exec(`DELETE FROM signatures`)
		return nil
	}))
	verify(1, "FINDING [signatures] cmp_", "findings: 2")
	recoveryRun(t, 1, []string{"verify", "--data", t.TempDir()}, "there is no store")
}

func TestBackupRestoreAndCopyCommands(t *testing.T) {
	t.Parallel()
	e, dir := twoLookalikes(t)
	file, url := filepath.Join(t.TempDir(), "backup.db"), dbtest.Postgres(t).URL
	said := recoveryRun(t, 0, []string{"backup", file, "--data", dir}, "master key is not in it")
	_, at, _ := strings.Cut(strings.Split(said, "\n")[0], " as of ")
	recoveryRun(t, 1, []string{"backup", file, "--database", url}, "pg_dump")
	recoveryRun(t, 1, []string{"restore", file, "--database", url}, "pg_restore")
	recoveryRun(t, 1, []string{"copy", "--data", t.TempDir(), "--database", url}, "there is no store")
	servertest.Must(t, e.Server.Close())

	recoveryRun(t, 0, []string{"copy", "--data", dir, "--database", url}, "now on hold", vault.KeyFile)
	recoveryRun(t, 0, []string{"restore", file, "--data", dir}, "as of "+at, "(Ecuador)", "is kept in", "1 series on hold", "SRI's portal")
	recoveryRun(t, 0, []string{"verify", "--data", dir}, "true", "Comprobantes: 2.")
}
