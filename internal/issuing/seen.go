package issuing

import (
	"hash/maphash"
	"sync/atomic"

	"github.com/unavez/unavez/internal/store"
)

var seenSeed = maphash.MakeSeed()

// seenKeys guesses which keys this process has met lately. A wrong guess costs
// only time: the transaction looks the key up regardless.
// Each bucket holds the 16-bit tags of its last four keys, so that keys which
// share one do not push each other out.
type seenKeys [1 << 17]atomic.Uint64

// meet notes a key, and reports whether it seems to have come before.
func (s *seenKeys) meet(key store.KeyName) bool {
	hash := maphash.Comparable(seenSeed, key)
	bucket, tag := &s[hash%uint64(len(s))], hash>>48
	tags := bucket.Load()
	for rest := tags; rest != 0; rest >>= 16 {
		if rest&0xffff == tag {
			return true
		}
	}
	bucket.Store(tags<<16 | tag)
	return false
}
