//go:build unix

package torture

import (
	"testing"
	"time"
)

// patience outlasts a lease and then the slowest polling of the SRI, every two minutes.
const patience = 3 * time.Minute

func TestTorture(t *testing.T) {
	onBoth(t, func(t *testing.T, e engine) {
		r, documents := torture(t, e, build(t), plan{*seedFlag, *requestsFlag, everything(e, *killsFlag), patience})
		r.mustHold(documents)
	})
}

// mustHold fails the test on any finding, and if the run was too tame to show anything.
func (r *run) mustHold(documents []document) {
	r.t.Helper()
	r.t.Log(r.report(documents))
	if found := r.found.String(); found != "" {
		r.t.Error(found)
	}
	if len(documents) == 0 || r.traffic.replays.Load() == 0 || r.traffic.unanswered.Load() == 0 {
		r.t.Error("the run had no comprobante, no replay or no retry")
	}
}
