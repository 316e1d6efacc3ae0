//go:build unix && !linux

package torture

import "errors"

// Only Linux can change the limits of a running process.
func limitFileSize(int, uint64) error { return errors.ErrUnsupported }
