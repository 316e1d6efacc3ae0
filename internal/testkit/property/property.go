// Package property runs property tests from a fixed seed.
package property

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

var seeded sync.Once

// Check is rapid.Check with the same cases on every run, unless -rapid.seed asks for others.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	seeded.Do(func() {
		if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
			_ = seed.Set("20270102")
		}
		_ = flag.Set("rapid.nofailfile", "true")
	})
	rapid.Check(t, property)
}
