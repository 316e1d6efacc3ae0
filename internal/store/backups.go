package store

import (
	"errors"
	"strconv"

	"github.com/unavez/unavez/internal/database"
)

const backupSetting = "backup_time"

// MarkBackup records, in a backup, that it has all that was committed before a time.
func MarkBackup(tx *database.Tx, at database.Time) {
	forgetBackup(tx)
	InitSetting(tx, backupSetting, strconv.AppendInt(nil, int64(at), 10))
}

// TakeBackupTime returns and removes what MarkBackup recorded. In a copy made by
// other means it gives the last comprobante's time, or zero, and exact is false.
func TakeBackupTime(tx *database.Tx) (at database.Time, exact bool, err error) {
	text, err := Setting(tx, backupSetting)
	if errors.Is(err, database.ErrNotFound) {
		at, err = database.Value[database.Time](tx, `SELECT coalesce((SELECT created_at FROM comprobantes ORDER BY id DESC LIMIT 1), 0)`)
		return at, false, err
	}
	if err != nil {
		return 0, false, err
	}
	forgetBackup(tx)
	number, err := strconv.ParseInt(string(text), 10, 64)
	return database.Time(number), true, err
}

func forgetBackup(tx *database.Tx) { tx.Exec(`DELETE FROM settings WHERE name = ?`, backupSetting) }
