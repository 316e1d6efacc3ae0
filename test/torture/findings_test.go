//go:build unix

package torture

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// check names something that must hold. docs/reliability.md lists them.
type check string

const (
	onePerKey    check = "one comprobante per key"
	nothingLost  check = "nothing acknowledged is lost"
	consistent   check = "answers agree"
	noGaps       check = "no gaps"
	exactCredits check = "credits exact"
	notesCapped  check = "notes within their factura"
	oneClave     check = "one clave per sale"
	oneText      check = "one signed text per version"
	staysValid   check = "authorised stays authorised"
	allFinal     check = "all final"
	sameState    check = "same state as the SRI"
	verifyClean  check = "verify clean"
	available    check = "service returns"
)

// findings counts breaches and keeps the first few of each check. It is safe for concurrent use.
type findings struct {
	mu       sync.Mutex
	counts   map[check]int
	examples map[check][]string
}

func newFindings() *findings {
	return &findings{counts: map[check]int{}, examples: map[check][]string{}}
}

func (f *findings) add(c check, format string, args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.counts[c]++; f.counts[c] <= 3 {
		f.examples[c] = append(f.examples[c], fmt.Sprintf(format, args...))
	}
}

func (f *findings) count(c check) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.counts[c]
}

// String is empty if every check held.
func (f *findings) String() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	var text strings.Builder
	for _, c := range slices.Sorted(maps.Keys(f.counts)) {
		fmt.Fprintf(&text, "%q failed %d times:\n  %s\n", c, f.counts[c], strings.Join(f.examples[c], "\n  "))
	}
	return text.String()
}
