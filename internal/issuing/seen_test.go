package issuing

import (
	"strconv"
	"testing"

	"github.com/unavez/unavez/internal/store"
)

func TestNearlyAllRecentKeysAreKnownAndNearlyNoOthers(t *testing.T) {
	const keys = 50_000
	var seen seenKeys
	known := func() (count int) {
		for i := range keys {
			if seen.meet(store.KeyName{AccountID: 1, Name: strconv.Itoa(i)}) {
				count++
			}
		}
		return count
	}
	if first, again := known(), known(); first > keys/200 || again < keys-keys/200 {
		t.Errorf("of %d keys, %d seemed known at first and %d the second time", keys, first, again)
	}
}
