package recovery

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/server/servertest"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/vault"
)

func TestRestoreReplaysKeysResumesWorkAndHolds(t *testing.T) {
	e, dir := start(t)
	e.SRI.SetDown(true)
	pending := post(e, "pending").Want(http.StatusAccepted)
	taken := e.Clock.Now()
	path := backup(t, e)
	e.SRI.SetDown(false)
	e.Clock.Advance(time.Hour)
	e.Await(post(e, "lost").Want(http.StatusAccepted).Comprobante().ID, store.Autorizado)

	_, err := Restore(t.Context(), path, dir, key)
	wantError(t, err, "another unavez server")
	must(t, e.Server.Close())
	restored, err := Restore(t.Context(), path, dir, key)
	must(t, err)
	if !restored.Exact || restored.At.Sub(taken).Abs() > time.Minute || restored.Held != 1 {
		t.Errorf("got %+v for a backup of %s", restored, taken)
	}
	if kept := sound(t, database.Options{Dir: restored.Aside, Clock: e.Clock.Now}); kept != 2 {
		t.Errorf("the store set aside has %d comprobantes", kept)
	}

	e.Restart()
	wantReplay(t, e, "pending", pending)
	e.Await(pending.Comprobante().ID, store.Autorizado)
	wantHeld(e)
	confirm(t, e, 3)
	if next := e.Await(post(e, "next").Comprobante().ID, store.Autorizado); next.Numero != "001-001-000000003" {
		t.Errorf("issued %s", next.Numero)
	}
	sound(t, e.Config.Database)
}

func TestRestoreOfAPlainCopyHolds(t *testing.T) {
	e, dir := start(t)
	post(e, "first").Want(http.StatusAccepted)
	file, into := filepath.Join(dir, database.SQLiteFile), t.TempDir()
	_, err := Restore(t.Context(), file, into, key)
	wantError(t, err, "-wal")

	must(t, e.Server.Close())
	must(t, os.WriteFile(filepath.Join(into, vault.KeyFile), []byte(key+"\r\n"), 0o600))
	restored, err := Restore(t.Context(), file, into, "")
	must(t, err)
	if restored.Exact || e.Clock.Now().Sub(restored.At) > time.Minute || restored.Aside != "" {
		t.Errorf("got %+v", restored)
	}
	e.Config.Database.Dir = into
	e.Restart()
	wantHeld(e)
}

func TestRefusedRestoreChangesNothing(t *testing.T) {
	e, dir := start(t)
	post(e, "first").Want(http.StatusAccepted)
	good := read(t, backup(t, e))
	must(t, e.Server.Close())
	current := filepath.Join(dir, database.SQLiteFile)
	before := read(t, current)

	changed := func(content []byte, text string) []byte {
		return bytes.Replace(content, []byte(text), bytes.ToUpper([]byte(text)), 1)
	}
	altered := func(statement string, from []byte) []byte {
		folder := t.TempDir()
		must(t, os.WriteFile(filepath.Join(folder, database.SQLiteFile), from, 0o600))
		execute(t, database.Options{Dir: folder}, statement)
		return read(t, filepath.Join(folder, database.SQLiteFile))
	}
	for name, c := range map[string]struct {
		content   []byte
		key, want string
	}{
		"no key":           {good, "", "master key is needed"},
		"wrong key":        {good, otherKey, "not the master key"},
		"empty file":       {nil, key, "not a SQLite file"},
		"other format":     {[]byte("PGDMP"), key, "not a SQLite file"},
		"cut short":        {good[:len(good)-4096], key, "damaged"},
		"changed value":    {changed(good, "Calle Inventada"), key, "damaged"},
		"bad plain copy":   {changed(before, "cmp_"), key, "damaged"},
		"foreign database": {altered(`CREATE TABLE other (a)`, nil), key, "not the backup of a store"},
		"newer":            {altered(`INSERT INTO schema_versions (version_id, is_applied) VALUES (999, 1)`, good), key, "newer unavez"},
	} {
		path := filepath.Join(t.TempDir(), name)
		must(t, os.WriteFile(path, c.content, 0o600))
		_, err := Restore(t.Context(), path, dir, c.key)
		wantError(t, err, c.want)
		left, _ := os.ReadDir(dir)
		if slices.ContainsFunc(left, func(f os.DirEntry) bool { return f.IsDir() || f.Name() == vault.KeyFile }) || !bytes.Equal(before, read(t, current)) {
			t.Errorf("%s changed the folder: %v", name, left)
		}
	}
}

// The old store is that of a killed server, whose two comprobantes are only in its log.
func TestInterruptedRestoreNeverReusesANumber(t *testing.T) {
	e, dir := start(t)
	e.Await(post(e, "first").Comprobante().ID, store.Autorizado)
	path := backup(t, e)
	e.Await(post(e, "second").Comprobante().ID, store.Autorizado)
	live := filepath.Join(dir, database.SQLiteFile)
	file, log := read(t, live), read(t, live+logSuffix)

	for done, last := 0, false; !last; done++ {
		folder := database.Options{Dir: t.TempDir()}
		current, staged := filepath.Join(folder.Dir, database.SQLiteFile), filepath.Join(t.TempDir(), database.SQLiteFile)
		must(t, os.WriteFile(current, file, 0o600))
		must(t, os.WriteFile(current+logSuffix, log, 0o600))
		must(t, copyFile(path, staged))
		restored := &Restored{}
		steps := restored.installation(staged, folder.Dir)
		for _, step := range steps[:done] {
			must(t, step())
		}
		last = done == len(steps)

		switch found := count(t, folder, "comprobantes"); {
		case found == 2 && !last:
			continue
		case found == 1 && last && count(t, folder, "series WHERE NOT held") == 0:
		case found == 0 && !last && count(t, folder, "api_keys") == 0:
		default:
			t.Fatalf("after %d steps a server finds %d comprobantes", done, found)
		}
		if kept := count(t, database.Options{Dir: restored.Aside}, "comprobantes"); kept != 2 {
			t.Errorf("after %d steps the store set aside has %d comprobantes", done, kept)
		}
	}
}

func TestRestoreOverAnUnreadableStore(t *testing.T) {
	e, _ := start(t)
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, database.SQLiteFile), []byte("ruined"), 0o600))
	restored, err := Restore(t.Context(), backup(t, e), dir, servertest.MasterKey)
	must(t, err)
	if kept := read(t, filepath.Join(restored.Aside, database.SQLiteFile)); string(kept) != "ruined" {
		t.Errorf("kept %q", kept)
	}
}
