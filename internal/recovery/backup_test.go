package recovery

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/server/servertest"
)

func TestBackupUnderWritesHasAllThatWasAcknowledged(t *testing.T) {
	e, _ := start(t)
	_, err := e.Server.Tenants.AddCredits(t.Context(), e.Account.ID, 1_000_000)
	must(t, err)
	var acknowledged atomic.Int64
	var done atomic.Bool
	var writers sync.WaitGroup
	for client := range 3 {
		writers.Go(func() {
			for i := 0; !done.Load(); i++ {
				if response := post(e, fmt.Sprint(client, "-", i)); response.Status != http.StatusAccepted {
					t.Errorf("during a backup: %s", response.Body)
					return
				}
				acknowledged.Add(1)
			}
		})
	}
	stop := func() { done.Store(true); writers.Wait() }
	defer stop()
	before := map[string]int64{}
	for range 3 {
		least := acknowledged.Load() + 10
		servertest.Eventually(t, "more are issued", func() bool { return acknowledged.Load() >= least })
		before[backup(t, e)] = least
	}
	stop()
	for path, least := range before {
		dir := t.TempDir()
		_, err := Restore(t.Context(), path, dir, key)
		must(t, err)
		if got := sound(t, database.Options{Dir: dir, Clock: e.Clock.Now}); got < least {
			t.Errorf("the backup has %d comprobantes, and %d had been acknowledged", got, least)
		}
	}
}

func TestBackupIsPrivateAndOverwritesNothing(t *testing.T) {
	e, _ := start(t)
	path := backup(t, e)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info.Mode(), err)
	}
	first := read(t, path)
	post(e, "later").Want(http.StatusAccepted)
	_, err := Backup(t.Context(), e.Server.DB, path)
	wantError(t, err, "overwrites nothing")
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 || !bytes.Equal(first, read(t, path)) {
		t.Errorf("the backup changed, or has neighbours: %v", left)
	}
}

func TestBackupCopiedIntoAFolderIsOnHold(t *testing.T) {
	e, _ := start(t)
	post(e, "first").Want(http.StatusAccepted)
	path := backup(t, e)
	post(e, "the-source-goes-on").Want(http.StatusAccepted)
	e.Config.Database.Dir = t.TempDir()
	must(t, copyFile(path, filepath.Join(e.Config.Database.Dir, database.SQLiteFile)))
	e.Restart()
	wantHeld(e)
}
