package doctor

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestDiskLevels(t *testing.T) {
	t.Parallel()
	var levels []Level
	d := &Doctor{Report: func(f Finding) { levels = append(levels, f.Level) }}
	for _, free := range []uint64{2 << 30, 500 << 20, 10 << 20} {
		d.checkDisk(free, nil)
	}
	d.checkDisk(freeSpace(filepath.Join(t.TempDir(), "absent")))
	if want := []Level{OK, Warning, Failure, Warning}; !slices.Equal(levels, want) {
		t.Errorf("got %v, want %v", levels, want)
	}
}
