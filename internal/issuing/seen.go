package issuing

import (
	"hash/maphash"
	"sync/atomic"

	"github.com/unavez/unavez/internal/store"
)

var seenSeed = maphash.MakeSeed()

// seenKeys guesses which keys this process has met lately. A wrong guess costs
// only time: the transaction looks the key up regardless.
type seenKeys [1 << 18]atomic.Uint32

// meet notes a key, and reports whether it seems to have come before.
func (s *seenKeys) meet(key store.KeyName) bool {
	hash := maphash.Comparable(seenSeed, key)
	tag := uint32(hash >> 32)
	return s[hash%uint64(len(s))].Swap(tag) == tag
}
