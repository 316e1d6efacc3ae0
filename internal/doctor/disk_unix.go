//go:build unix

package doctor

import "golang.org/x/sys/unix"

// freeSpace is the bytes that an ordinary user may still write in a folder.
func freeSpace(dir string) (uint64, error) {
	var disk unix.Statfs_t
	err := unix.Statfs(dir, &disk)
	return disk.Bavail * uint64(disk.Bsize), err
}
