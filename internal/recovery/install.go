package recovery

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/durable"
)

// The files that SQLite keeps beside a database: its latest commits, and an index of them.
const (
	logSuffix   = "-wal"
	indexSuffix = "-shm"
)

func hasLog(path string) bool {
	info, err := os.Stat(path + logSuffix)
	return err == nil && info.Size() > 0
}

// installation lists the steps that make staged the store of dir. After any of
// them a server finds the old store whole, or none, or the new one on hold. It
// never finds the old file without its log, which would reuse numbers, nor the
// new file with the old log.
func (r *Restored) installation(staged, dir string) []func() error {
	current := filepath.Join(dir, database.SQLiteFile)
	var steps []func() error
	if exists(current) || hasLog(current) {
		kept := func() string { return filepath.Join(r.Aside, database.SQLiteFile) }
		steps = append(steps,
			func() (err error) {
				r.Aside, err = os.MkdirTemp(dir, time.Now().UTC().Format("before-restore-20060102T150405Z-"))
				return errors.Join(err, durable.SyncDir(dir))
			},
			func() error { return ifPresent(copyFile(current+logSuffix, kept()+logSuffix)) },
			func() error {
				return errors.Join(ifPresent(os.Rename(current, kept())), durable.SyncDir(r.Aside), durable.SyncDir(dir))
			},
		)
	}
	return append(steps,
		func() error {
			return errors.Join(ifPresent(os.Remove(current+logSuffix)), ifPresent(os.Remove(current+indexSuffix)), durable.SyncDir(dir))
		},
		func() error { return errors.Join(os.Rename(staged, current), durable.SyncDir(dir)) },
	)
}

func ifPresent(err error) error {
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return err
}
