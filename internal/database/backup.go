package database

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/url"
	"os"
	"strings"
)

// A backup is a plain SQLite file. SQLite's own check does not look inside
// values, so the header's user_version, which is the application's to use, holds
// a checksum of everything after the header. See https://sqlite.org/fileformat2.html.
const (
	headerSize     = 100
	headerMagic    = "SQLite format 3\x00"
	journalOffset  = 18
	checksumOffset = 60
	// rollbackJournal marks a file that has not been a store since it was written: stores use the WAL.
	rollbackJournal = 1
)

// Backup writes a snapshot of a SQLite store into an empty file, while writers
// go on. Amend then changes the copy, and not the store.
func (db *DB) Backup(ctx context.Context, file *os.File, amend func(*Tx) error) error {
	source, ok := db.engine.(*sqlite)
	if !ok {
		return errors.New("only a SQLite store can be backed up to a file")
	}
	if _, err := source.pool.ExecContext(ctx, "VACUUM INTO ?", fileURI(file.Name())); err != nil {
		return err
	}
	if err := db.amendFile(ctx, file.Name(), amend); err != nil {
		return err
	}
	sum, err := checksum(file)
	if err == nil {
		_, err = file.WriteAt(binary.BigEndian.AppendUint32(nil, sum), checksumOffset)
	}
	return err
}

func fileURI(path string) string { return "file:" + url.PathEscape(path) }

// amendFile needs no journal or sync: the file is discarded on failure, and synced by its owner.
func (db *DB) amendFile(ctx context.Context, path string, amend func(*Tx) error) error {
	pool, err := sql.Open("sqlite", fileURI(path))
	if err != nil {
		return err
	}
	defer pool.Close()
	conn, err := (&sqlite{pool: pool}).connect(ctx, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
	if err != nil {
		return err
	}
	s := &sqliteSession{conn: conn}
	err = amend(&Tx{session: s, db: db})
	return errors.Join(err, s.err, conn.close())
}

// CheckBackup refuses a file that is not SQLite's, or that has changed since
// Backup wrote it. A copy made by other means has no checksum to fail.
func CheckBackup(file *os.File) error {
	var header [headerSize]byte
	if _, err := file.ReadAt(header[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if !strings.HasPrefix(string(header[:]), headerMagic) {
		return errors.New("it is not a SQLite file; if it is compressed or encrypted, unpack it first")
	}
	stored := binary.BigEndian.Uint32(header[checksumOffset:])
	if stored == 0 || header[journalOffset] != rollbackJournal {
		return nil
	}
	sum, err := checksum(file)
	if err == nil && sum != stored {
		return fmt.Errorf("it is damaged: its checksum is %08x, and was %08x when it was written", sum, stored)
	}
	return err
}

func checksum(file *os.File) (uint32, error) {
	hash := crc32.NewIEEE()
	_, err := io.Copy(hash, io.NewSectionReader(file, headerSize, 1<<62))
	return hash.Sum32(), err
}

// ForgetChecksum clears what Backup left in the header of a file that is now a store.
func ForgetChecksum(tx *Tx) { tx.Exec("PRAGMA user_version = 0") }
