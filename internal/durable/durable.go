// Package durable writes files that are whole or absent after a crash.
package durable

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// WriteFile lets write fill a private temporary file, and puts it at path only
// once all of it is on disk.
func WriteFile(path string, write func(*os.File) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("cannot write in the folder %s: %w", filepath.Dir(path), errors.Unwrap(err)) // without the temporary name
	}
	defer os.Remove(file.Name())
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
}

// SyncDir makes the creations and renames within a folder durable.
func SyncDir(path string) error {
	if runtime.GOOS == "windows" { // it cannot sync a folder
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
