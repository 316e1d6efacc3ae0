package database_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/database/dbtest"
)

const insertSetting = `INSERT INTO settings (name, value) VALUES (?, ?)`

func names(t *testing.T, q database.Querier) []string {
	t.Helper()
	found, err := database.Values[string](q, `SELECT name FROM settings ORDER BY name`)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestAFailedTransactionLeavesNothingAndSparesItsNeighbours(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, options database.Options) {
		db := dbtest.Open(t, options)
		var want []string
		var group sync.WaitGroup
		for i := range 200 {
			name, succeeds := fmt.Sprintf("%03d", i), i%4 < 2
			if succeeds {
				want = append(want, name)
			}
			group.Go(func() {
				hooks := 0
				err := db.Write(t.Context(), func(tx *database.Tx) error {
					tx.OnCommit(func() { hooks++ })
					tx.Exec(insertSetting, name, []byte{1})
					switch i % 4 {
					case 2:
						return errors.New("changed its mind")
					case 3:
						tx.Exec(insertSetting, name, []byte{2}) // breaks the primary key
					}
					return nil
				})
				if (err == nil) != succeeds || (hooks == 1) != succeeds {
					t.Errorf("%s: error %v, %d hooks", name, err, hooks)
				}
			})
		}
		group.Wait()
		if got := names(t, db.Read(t.Context())); !slices.Equal(got, want) {
			t.Errorf("got %v", got)
		}
	})
}

func TestALockMakesProcessesTakeTurns(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, options database.Options) {
		var group sync.WaitGroup
		for range 3 {
			db := dbtest.Open(t, options)
			for range 20 {
				group.Go(func() {
					if err := db.Write(t.Context(), func(tx *database.Tx) error {
						tx.Lock("counter")
						count, err := database.Value[int](tx, `SELECT count(*) FROM settings`)
						tx.Exec(insertSetting, fmt.Sprint(count), []byte{1})
						return err
					}); err != nil {
						t.Error(err)
					}
				})
			}
		}
		group.Wait()
	})
}

func TestASnapshotDoesNotSeeLaterCommits(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, options database.Options) {
		db := dbtest.Open(t, options)
		err := db.Snapshot(t.Context(), func(q database.Querier) error {
			names(t, q)
			err := db.Write(t.Context(), func(tx *database.Tx) error {
				tx.Exec(insertSetting, "later", []byte{1})
				return nil
			})
			if inside, outside := names(t, q), names(t, db.Read(t.Context())); len(inside) != 0 || len(outside) != 1 {
				t.Errorf("the snapshot sees %v, others %v", inside, outside)
			}
			return err
		})
		if err != nil {
			t.Error(err)
		}
	})
}

func TestProcessesThatStartTogetherMigrateOnce(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, options database.Options) {
		var group sync.WaitGroup
		for range 5 {
			group.Go(func() {
				db, err := database.Open(t.Context(), options)
				if err == nil {
					err = errors.Join(db.Ping(t.Context()), db.Close())
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
	})
}

func TestANewerStoreIsRefused(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, options database.Options) {
		if err := dbtest.Open(t, options).Write(t.Context(), func(tx *database.Tx) error {
			tx.Exec(`INSERT INTO schema_versions (version_id, is_applied) VALUES (999, TRUE)`)
			return nil
		}); err != nil {
			t.Fatal(err)
		}
		if _, err := database.Open(t.Context(), options); err == nil || !strings.Contains(err.Error(), "newer unavez") {
			t.Errorf("got %v", err)
		}
	})
}

func TestSQLiteIsPrivateAndFullySyncedInAnyFolder(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "año 2027 #1 100%")
	db := dbtest.Open(t, database.Options{Dir: dir})
	if info, err := os.Stat(filepath.Join(dir, database.SQLiteFile)); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
	if err := db.Write(t.Context(), func(tx *database.Tx) error {
		if level, err := database.Value[int](tx, `PRAGMA synchronous`); level != 2 {
			t.Errorf("synchronous is %d, %v", level, err)
		}
		return nil
	}); err != nil {
		t.Error(err)
	}
}

func TestPostgresCommitsDurablyWhateverItsDefault(t *testing.T) {
	t.Parallel()
	options := dbtest.Postgres(t)
	options.URL += "&synchronous_commit=off"
	if got, err := database.Value[string](dbtest.Open(t, options).Read(t.Context()), `SHOW synchronous_commit`); got != "on" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAFrozenServerLosesItsLocksAndItsTransaction(t *testing.T) {
	t.Parallel()
	db := dbtest.Open(t, dbtest.Postgres(t))
	holding, thaw, outcome := make(chan struct{}), make(chan struct{}), make(chan error)
	write := func(name string, locked func()) error {
		return db.Write(t.Context(), func(tx *database.Tx) error {
			tx.Lock("series")
			_, err := tx.Change(insertSetting, name, []byte{1})
			locked()
			return err
		})
	}
	go func() { outcome <- write("frozen", func() { close(holding); <-thaw }) }()
	<-holding
	for start := time.Now(); write("healthy", func() {}) != nil; {
		if time.Since(start) > time.Minute {
			t.Fatal("the lock was never freed")
		}
	}
	close(thaw)
	if err, got := <-outcome, names(t, db.Read(t.Context())); err == nil || !slices.Equal(got, []string{"healthy"}) {
		t.Errorf("error %v, stored %v", err, got)
	}
}

func TestErrorsDoNotQuoteThePassword(t *testing.T) {
	t.Parallel()
	for _, url := range []string{"postgres://user:hunter2@127.0.0.1:port/db", strings.Replace(dbtest.Postgres(t).URL, "unavez@", "nobody:hunter2@", 1)} {
		if _, err := database.Open(t.Context(), database.Options{URL: url}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
	}
}
