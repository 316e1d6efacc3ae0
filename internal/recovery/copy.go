package recovery

import (
	"context"
	"fmt"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/vault"
)

// Copy moves the store in dir into the empty PostgreSQL database at url, puts the
// folder on hold, and returns how many rows it copied.
func Copy(ctx context.Context, dir, url, masterKey string) (rows int64, err error) {
	release, err := database.LockFolder(dir)
	if err != nil {
		return 0, err
	}
	defer func() { _ = release() }() // ends with the process anyway
	err = with(ctx, database.Options{Dir: dir}, func(from *database.DB) error {
		if _, err := vault.Open(ctx, from, masterKey, dir); err != nil {
			return err
		}
		return with(ctx, database.Options{URL: url}, func(to *database.DB) (err error) {
			retiring := false
			rows, err = database.Copy(ctx, from, to, func(tx *database.Tx) error {
				retiring = true
				return hold(tx)
			})
			if err != nil && retiring {
				return fmt.Errorf("%w; the folder may be on hold, and the copy is either whole or absent: run copy again, which refuses a whole one", err)
			}
			return err
		})
	})
	return rows, err
}
