//go:build unix

package torture

import (
	"context"
	"flag"
	"log"
	"os"
	"sync"
	"testing"

	"github.com/unavez/unavez/test/harness"
)

var (
	seedFlag     = flag.Uint64("seed", 1, "seed of the requests and the faults")
	requestsFlag = flag.Int("requests", 5000, "least number of requests in TestTorture, for each database")
	killsFlag    = flag.Int("kills", 8, "number of SIGKILLs in TestTorture, for each database; other faults grow with it")
)

// unpatched builds the product as it ships, once.
var unpatched func() (harness.Binary, error)

func TestMain(m *testing.M) {
	// These tests mostly wait for leases and timeouts, so by default more run at once than there are cores.
	if err := flag.Set("test.parallel", "8"); err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "unavez-torture-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	unpatched = sync.OnceValues(func() (harness.Binary, error) { return harness.Build(context.Background(), dir) })
	m.Run()
}

func build(t *testing.T, patches ...harness.Patch) harness.Binary {
	t.Helper()
	if len(patches) == 0 {
		binary, err := unpatched()
		must(t, err)
		return binary
	}
	binary, err := harness.Build(t.Context(), t.TempDir(), patches...)
	must(t, err)
	return binary
}

// onBoth runs a test, in parallel, on each kind of installation.
func onBoth(t *testing.T, test func(*testing.T, engine)) {
	t.Parallel()
	for _, e := range []engine{sqlite, postgres} {
		t.Run(string(e), func(t *testing.T) {
			t.Parallel()
			test(t, e)
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
