package torture

import "golang.org/x/sys/unix"

// limitFileSize makes a child's writes fail past an offset, as on a full disk. It needs no privilege.
func limitFileSize(pid int, size uint64) error {
	var limit unix.Rlimit
	if err := unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &limit); err != nil {
		return err
	}
	limit.Cur = min(size, limit.Max)
	return unix.Prlimit(pid, unix.RLIMIT_FSIZE, &limit, nil)
}
