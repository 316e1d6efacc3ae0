package store

import (
	"errors"
	"strconv"

	"github.com/unavez/unavez/internal/database"
)

// Setting returns a stored setting, or database.ErrNotFound.
func Setting(q database.Querier, name string) ([]byte, error) {
	return database.Value[[]byte](q, `SELECT value FROM settings WHERE name = ?`, name)
}

// InitSetting stores a setting unless it already has a value.
func InitSetting(tx *database.Tx, name string, value []byte) {
	tx.Exec(`INSERT INTO settings (name, value) VALUES (?, ?) ON CONFLICT DO NOTHING`, name, value)
}

// timeSetting is the name of a setting that holds a time.
type timeSetting string

const (
	// MailerSeen is when a server that sends e-mail last said so.
	MailerSeen timeSetting = "mailer_seen"
	// BackupTime says that a backup has all that was committed before it.
	BackupTime timeSetting = "backup_time"
)

// Get returns the time, or zero if there is none.
func (s timeSetting) Get(q database.Querier) (database.Time, error) {
	text, err := Setting(q, string(s))
	if errors.Is(err, database.ErrNotFound) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	number, err := strconv.ParseInt(string(text), 10, 64)
	return database.Time(number), err
}

// Set changes what Get returns.
func (s timeSetting) Set(tx *database.Tx, at database.Time) {
	tx.Exec(`INSERT INTO settings (name, value) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value`,
		string(s), strconv.AppendInt(nil, int64(at), 10))
}

// TakeBackupTime returns and clears BackupTime. In a copy made by other means it
// gives the last comprobante's time, or zero, and exact is false.
func TakeBackupTime(tx *database.Tx) (at database.Time, exact bool, err error) {
	if at, err = BackupTime.Get(tx); at != 0 || err != nil {
		tx.Exec(`DELETE FROM settings WHERE name = ?`, string(BackupTime))
		return at, true, err
	}
	at, err = database.Value[database.Time](tx, `SELECT coalesce((SELECT created_at FROM comprobantes ORDER BY id DESC LIMIT 1), 0)`)
	return at, false, err
}
