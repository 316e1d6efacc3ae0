package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/tenants"
	"github.com/unavez/unavez/internal/vault"
)

// storeFlags say where the data is.
type storeFlags struct {
	Data     string `placeholder:"DIR" help:"Folder of the SQLite store and its master key (default ./unavez-data)."`
	Database string `placeholder:"URL" help:"Use PostgreSQL instead: postgres://… Needs UNAVEZ_MASTER_KEY."`
}

// masterKey has no flag, because other users of a machine can read command lines.
func masterKey() string { return os.Getenv("UNAVEZ_MASTER_KEY") }

func (f storeFlags) options() (database.Options, error) {
	if f.Database != "" && masterKey() == "" {
		return database.Options{}, errors.New("--database needs UNAVEZ_MASTER_KEY, the same on every server: 32 bytes in base64, as from `openssl rand -base64 32`")
	}
	return database.Options{Dir: cmp.Or(f.Data, "unavez-data"), URL: f.Database}, nil
}

// admin is an open store.
type admin struct {
	*tenants.Directory
	db *database.DB
}

// create runs work on the store, which it makes if there is none.
func (f storeFlags) create(ctx context.Context, work func(admin) error) error {
	options, err := f.options()
	if err != nil {
		return err
	}
	typedData, typedDatabase := f.Data != os.Getenv("UNAVEZ_DATA"), f.Database != os.Getenv("UNAVEZ_DATABASE")
	if f.Database != "" && !typedDatabase && typedData && hasStore(f.Data) {
		return fmt.Errorf("%s has a store, and UNAVEZ_DATABASE names another; leave out --data for PostgreSQL, or add --database= for the folder", f.Data)
	}
	db, err := database.Open(ctx, options)
	if err != nil {
		return err
	}
	secrets, err := vault.Open(ctx, db, masterKey(), options.Dir)
	if err == nil {
		err = work(admin{tenants.New(db, secrets), db})
	}
	return errors.Join(err, db.Close())
}

var errNoStore = errors.New("there is no store")

// hasStore leaves any other trouble with the folder for opening it to report.
func hasStore(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, database.SQLiteFile))
	return !errors.Is(err, os.ErrNotExist)
}

// open runs work on a store that exists, so that a mistyped folder is not taken for an empty store.
func (f storeFlags) open(ctx context.Context, work func(admin) error) error {
	options, err := f.options()
	if err != nil {
		return err
	}
	if options.URL == "" && !hasStore(options.Dir) {
		return fmt.Errorf("%w in %s; check --data, or start one with `unavez company add`", errNoStore, options.Dir)
	}
	return f.create(ctx, work)
}

// accountFlags name a company in one environment.
type accountFlags struct {
	Store storeFlags   `embed:""`
	RUC   rucFlag      `name:"ruc" placeholder:"RUC" required:"" help:"The company's RUC."`
	Env   ambienteFlag `required:"" placeholder:"pruebas|produccion" help:"The SRI's environment."`
}

func (f accountFlags) open(ctx context.Context, work func(admin, *store.Account) error) error {
	return f.Store.open(ctx, func(a admin) error {
		account, err := a.FindAccount(ctx, string(f.RUC), f.Env.Ambiente)
		if err != nil {
			return err
		}
		return work(a, account)
	})
}
