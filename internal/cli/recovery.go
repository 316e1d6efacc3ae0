package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/unavez/unavez/internal/ecuador"
	"github.com/unavez/unavez/internal/recovery"
	"github.com/unavez/unavez/internal/vault"
)

type recoveryCommands struct {
	Verify  verifyCommand  `cmd:"" help:"Audit the store: keys, numbers, credits, signatures and pending work."`
	Backup  backupCommand  `cmd:"" help:"Write a SQLite store to a new file, while the server runs."`
	Restore restoreCommand `cmd:"" help:"Make a backup the store of the data folder, with every series on hold."`
	Copy    copyCommand    `cmd:"" help:"Move the SQLite store in --data into the empty PostgreSQL database in --database."`
}

// inEcuador writes a time as the SRI's portal shows it.
func inEcuador(at time.Time) string {
	return at.In(ecuador.Zone).Format(time.DateTime) + " (Ecuador)"
}

type backupCommand struct {
	Store storeFlags `embed:""`
	File  string     `arg:"" help:"The file to write. It must not exist."`
}

func (c *backupCommand) Run(ctx context.Context, terminal *console) error {
	if c.Store.Database != "" {
		return errors.New("backup is for SQLite; on PostgreSQL use `pg_dump --format=custom`, and keep UNAVEZ_MASTER_KEY apart from the dump")
	}
	return c.Store.open(ctx, func(a admin) error {
		at, err := recovery.Backup(ctx, a.db, c.File)
		if err == nil {
			terminal.print("%s has the store as of %s.", c.File, inEcuador(at))
			terminal.print("The master key is not in it, and restore needs it: keep UNAVEZ_MASTER_KEY, or the data folder's %s, in another safe place.", vault.KeyFile)
		}
		return err
	})
}

type restoreCommand struct {
	Store storeFlags `embed:""`
	File  string     `arg:"" help:"A file written by backup."`
}

const afterRestore = `%d series on hold, because the SRI may have later comprobantes that this store lacks. Before issuing:
  1. On the SRI's portal, list the comprobantes issued since that time, and find the last number of each series.
  2. Confirm each series with ` + "`unavez series set`" + `, giving the number after that one.
  3. Keep your systems from retrying those sales: their idempotency keys are lost, so each would be issued again.
  4. Repeat any later change to companies, credits and API keys. A key revoked since then works again.`

func (c *restoreCommand) Run(ctx context.Context, terminal *console) error {
	if c.Store.Database != "" {
		return errors.New("restore is for SQLite; on PostgreSQL use pg_restore, then `unavez hold` before any server starts")
	}
	options, err := c.Store.options()
	if err != nil {
		return err
	}
	restored, err := recovery.Restore(ctx, c.File, options.Dir, masterKey())
	if err != nil {
		return err
	}
	switch {
	case restored.Exact:
		terminal.print("Restored the store as of %s.", inEcuador(restored.At))
	case restored.At.IsZero():
		terminal.print("Restored a file that records no time and has no comprobante.")
	default:
		terminal.print("Restored a file that records no time. Its last comprobante is of %s.", inEcuador(restored.At))
	}
	if restored.Aside != "" {
		terminal.print("The store that was here is kept in %s.", restored.Aside)
	}
	terminal.print(afterRestore, restored.Held)
	return nil
}

type copyCommand struct {
	Data     string `placeholder:"DIR" default:"unavez-data" help:"Folder of the SQLite store. Its server must be stopped."`
	Database string `placeholder:"URL" required:"" help:"The empty PostgreSQL database: postgres://…"`
}

func (c *copyCommand) Run(ctx context.Context, terminal *console) error {
	if c.Database == "" {
		return errors.New("--database is empty; give the postgres://… address to copy into")
	}
	if !hasStore(c.Data) {
		return fmt.Errorf("there is no store to copy in %s; check --data", c.Data)
	}
	rows, err := recovery.Copy(ctx, c.Data, c.Database, masterKey())
	if err != nil {
		return err
	}
	terminal.print("Copied %d rows, with live idempotency keys and pending work.", rows)
	terminal.print("Every series in %s is now on hold, so that it cannot issue the same numbers. Do not serve from it again.", c.Data)
	if masterKey() == "" {
		terminal.print("Start the servers with --database, and with UNAVEZ_MASTER_KEY set to the content of %s.", filepath.Join(c.Data, vault.KeyFile))
	} else {
		terminal.print("Start the servers with --database and the same UNAVEZ_MASTER_KEY.")
	}
	return nil
}
