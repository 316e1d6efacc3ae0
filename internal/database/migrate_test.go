package database_test

import (
	"database/sql"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/pressly/goose/v3"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/database/dbtest"
)

// storeOfFormat makes a store as the release with that format did.
func storeOfFormat(t *testing.T, options database.Options, format int) *sql.DB {
	t.Helper()
	driver, address, dialect := "pgx", options.URL, goose.DialectPostgres
	if options.URL == "" {
		driver, address, dialect = "sqlite", filepath.Join(options.Dir, database.SQLiteFile), goose.DialectSQLite3
	}
	db, err := sql.Open(driver, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	migrations, err := database.ReadMigrations(dialect)
	if err != nil {
		t.Fatal(err)
	}
	provider, err := goose.NewProvider(dialect, db, nil, goose.WithGoMigrations(migrations[:format]...), goose.WithTableName("schema_versions"))
	if err == nil {
		_, err = provider.Up(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func TestFormat2KeepsItsKeysAndTheirConstraints(t *testing.T) {
	const insertKey = `INSERT INTO idempotency_keys
		(account_id, name, scope, generation, fingerprint, expires_at, open_until, comprobante_id, status, refusal) VALUES `
	type key struct {
		account, scope, generation, expires, open, comprobante, status int64
		name                                                           string
		fingerprint, refusal                                           []byte
	}
	want := []key{
		{1, 2, 1, 30, 40, 7, 202, "año-1", []byte("first"), nil},
		{1, 2, 2, 50, 60, 0, 422, "año-1", []byte("second"), []byte("{}")},
		{3, 0, 1, 70, 80, 7, 0, "b", []byte("third"), nil},
	}
	dbtest.Each(t, func(t *testing.T, options database.Options) {
		old := storeOfFormat(t, options, 2)
		_, err := old.Exec(`INSERT INTO comprobantes VALUES
			(7, 'cmp_7', 1, 1, 1, 'factura', '', '2027-01-02', 'PENDIENTE', 1, '', '', 'año-1', '', 0, 0, FALSE, '', 0, 0, 1)`)
		if err != nil {
			t.Fatal(err)
		}
		for _, k := range want {
			_, err := old.Exec(insertKey+`($1, $2, $3, $4, $5, $6, $7, nullif($8, 0), $9, $10)`,
				k.account, k.name, k.scope, k.generation, k.fingerprint, k.expires, k.open, k.comprobante, k.status, k.refusal)
			if err != nil {
				t.Fatal(err)
			}
		}

		db := dbtest.Open(t, options)
		got, err := database.All(db.Read(t.Context()), func(k *key) []any {
			return []any{&k.account, &k.scope, &k.generation, &k.expires, &k.open, &k.comprobante, &k.status, &k.name, &k.fingerprint, &k.refusal}
		}, `SELECT account_id, scope, generation, expires_at, open_until, coalesce(comprobante_id, 0), status, name, fingerprint, refusal
			FROM idempotency_keys ORDER BY name, generation`)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, %v", got, err)
		}
		for row, admitted := range map[string]bool{
			`(1, 'año-1', 2, 3, 'f', 0, 0, 7, 0, NULL)`:  true,
			`(1, 'año-1', 2, 2, 'f', 0, 0, 7, 0, NULL)`:  false, // a life claimed twice
			`(1, 'c', 2, 1, 'f', 0, 0, 8, 0, NULL)`:      false, // no such comprobante
			`(1, 'd', 2, 1, 'f', 0, 0, NULL, 422, NULL)`: false, // no outcome
		} {
			err := db.Write(t.Context(), func(tx *database.Tx) error {
				tx.Exec(insertKey + row)
				return nil
			})
			if (err == nil) != admitted {
				t.Errorf("%s: got %v", row, err)
			}
		}
	})
}
