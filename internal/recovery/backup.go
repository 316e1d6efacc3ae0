// Package recovery backs up, restores and moves a SQLite store.
//
// Each of these makes a second store that knows the same next numbers. The rule
// throughout is that one of the two is on hold before a server can open both.
package recovery

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/durable"
	"github.com/unavez/unavez/internal/store"
)

// Backup writes the store to a new private file, while its server runs. The file
// has all that was acknowledged before the time returned.
func Backup(ctx context.Context, db *database.DB, path string) (time.Time, error) {
	if err := refuseExisting(path); err != nil {
		return time.Time{}, err
	}
	at := db.Now()
	return at.Time(), durable.WriteFile(path, func(file *os.File) error {
		err := db.Backup(ctx, file, func(tx *database.Tx) error {
			store.BackupTime.Set(tx, at)
			// For whoever copies the file into a data folder instead of restoring it.
			return hold(tx)
		})
		if err != nil {
			return fmt.Errorf("write the backup: %w", err)
		}
		return refuseExisting(path) // again: it may have taken minutes
	})
}

func refuseExisting(path string) error {
	if exists(path) {
		return fmt.Errorf("%s exists, and a backup overwrites nothing; give a new file name", path)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func hold(tx *database.Tx) error {
	_, err := store.HoldAllSeries(tx)
	return err
}

// with runs work on an open database.
func with(ctx context.Context, options database.Options, work func(*database.DB) error) error {
	db, err := database.Open(ctx, options)
	if err != nil {
		return err
	}
	return errors.Join(work(db), db.Close())
}
