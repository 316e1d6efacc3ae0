package recovery

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/durable"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/vault"
)

// stagingFolder, inside the data folder, is where a backup is made ready. No server looks there.
const stagingFolder = "restoring"

// Restored describes a restored store.
type Restored struct {
	// At is the backup's time. If Exact is false the file recorded none, and At
	// is that of its last comprobante, or zero.
	At    time.Time
	Exact bool
	// Held is how many series are on hold: all of them.
	Held int64
	// Aside is the folder that now has the store that was there, or "".
	Aside string
}

// Restore makes the backup at path the store of dir, with every series on hold.
// The master key is as for vault.Open, but is never generated. Nothing in dir
// changes until the backup has passed every check.
func Restore(ctx context.Context, path, dir, masterKey string) (*Restored, error) {
	if keyFile := filepath.Join(dir, vault.KeyFile); masterKey == "" && !exists(keyFile) {
		return nil, fmt.Errorf("the backup's master key is needed: put it in %s or UNAVEZ_MASTER_KEY", keyFile)
	}
	release, err := database.LockFolder(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = release() }() // ends with the process anyway

	staging := filepath.Join(dir, stagingFolder)
	if err := errors.Join(os.RemoveAll(staging), os.Mkdir(staging, 0o700)); err != nil {
		return nil, err
	}
	defer os.RemoveAll(staging)
	staged := filepath.Join(staging, database.SQLiteFile)
	restored := &Restored{}
	if err = stage(path, staged); err == nil {
		err = with(ctx, database.Options{Dir: staging}, func(db *database.DB) error { return restored.prepare(ctx, db, masterKey, dir) })
	}
	if err != nil {
		return nil, fmt.Errorf("%s was not restored: %w", path, err)
	}
	// Closing moves the log into the file, unless the disk is full, and says nothing if it is.
	if hasLog(staged) {
		return nil, fmt.Errorf("%s was not restored: its hold could not be written; check the free space in %s", path, dir)
	}
	for _, step := range restored.installation(staged, dir) {
		if err := step(); err != nil {
			return nil, fmt.Errorf("put the restored store in place: %w", err)
		}
	}
	return restored, nil
}

func stage(path, staged string) error {
	if hasLog(path) {
		return fmt.Errorf("part of it is in %s; it is a store rather than a backup, so run `unavez backup` on its folder first", path+logSuffix)
	}
	return copyFile(path, staged, database.CheckBackup)
}

// prepare checks the staged store and puts it on hold.
func (r *Restored) prepare(ctx context.Context, db *database.DB, masterKey, dir string) error {
	var damage error
	err := db.CheckIntegrity(db.Read(ctx), func(fault string) { damage = errors.New(fault) })
	if err := errors.Join(err, damage); err != nil {
		return fmt.Errorf("it is damaged: %w", err)
	}
	// Opening has given any SQLite file our tables, and an empty store would accept any key.
	companies, err := store.Companies(db.Read(ctx))
	if err != nil {
		return err
	}
	if len(companies) == 0 {
		return errors.New("it is not the backup of a store with a company")
	}
	if _, err := vault.Open(ctx, db, masterKey, dir); err != nil {
		return err
	}
	return db.Write(ctx, func(tx *database.Tx) error {
		at, exact, err := store.TakeBackupTime(tx)
		if err != nil {
			return err
		}
		r.At, r.Exact = at.Time(), exact
		database.ForgetChecksum(tx)
		r.Held, err = store.HoldAllSeries(tx)
		return err
	})
}

// copyFile copies durably, and keeps the copy only if it passes the checks.
func copyFile(from, to string, checks ...func(*os.File) error) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return durable.WriteFile(to, func(file *os.File) error {
		_, err := io.Copy(file, source)
		for _, check := range checks {
			if err == nil {
				err = check(file)
			}
		}
		return err
	})
}
