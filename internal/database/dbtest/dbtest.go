// Package dbtest runs a test on both databases.
package dbtest

import (
	"crypto/rand"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/unavez/unavez/internal/database"
)

var shared struct {
	sync.Mutex
	cluster *Cluster
}

// Main is the TestMain of a package that calls Each or Postgres: it removes the
// package's PostgreSQL cluster at the end.
func Main(m *testing.M) {
	code := m.Run()
	if shared.cluster != nil {
		shared.cluster.Remove()
	}
	os.Exit(code)
}

// Each runs test, in parallel, on an empty SQLite folder and an empty PostgreSQL database.
func Each(t *testing.T, test func(*testing.T, database.Options)) {
	t.Helper()
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, database.Options{Dir: t.TempDir()})
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, Postgres(t))
	})
}

// Postgres makes an empty schema in the package's cluster.
func Postgres(t testing.TB) database.Options {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.cluster == nil {
		shared.cluster = startCluster(t, "fsync=off")
	}
	conn, err := pgx.Connect(t.Context(), shared.cluster.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	schema := "test_" + strings.ToLower(rand.Text())
	if _, err := conn.Exec(t.Context(), "CREATE SCHEMA "+schema); err != nil {
		t.Fatal(err)
	}
	return database.Options{URL: shared.cluster.URL + "&search_path=" + schema}
}

// Open opens a database for the length of the test.
func Open(t testing.TB, options database.Options) *database.DB {
	t.Helper()
	db, err := database.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return db
}
