//go:build unix

package torture

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/internal/store"
)

// backlog is an installation with facturas that the SRI has not answered.
type backlog struct {
	*rig
	shop *company
}

const (
	backlogSize = 40
	// sriConcurrency is the default of --sri-concurrency.
	sriConcurrency = 8
)

// newBacklog cuts the SRI off, and returns once a server is calling it in vain.
func newBacklog(t *testing.T, e engine, cut func(*simulator.Simulator, bool)) backlog {
	r := newRig(t, e, build(t))
	b := backlog{r, r.addCompany(0)}
	cut(r.sri.Simulator, true)
	for i := range backlogSize {
		if a := r.nodes[0].ask(t.Context(), b.order(i).request(0)); a.status != http.StatusAccepted {
			t.Fatalf("%d %s", a.status, a.body)
		}
	}
	b.awaitCalls(1)
	return b
}

func (b backlog) order(i int) order {
	return order{company: b.shop, key: fmt.Sprintf("venta-%03d", i), tipo: "facturas"}
}

func (b backlog) awaitCalls(n int) {
	b.t.Helper()
	if !within(b.t.Context(), time.Minute, func() bool { return b.sri.calls() >= n }) {
		b.t.Fatal("the SRI was not called")
	}
}

// mustDrain reports how long from start it takes until all are authorised. It
// fails only far past the promise, since the machine may be busy.
func (b backlog) mustDrain(start time.Time, promise time.Duration) {
	b.t.Helper()
	var documents []document
	drained := within(b.t.Context(), promise+30*time.Second, func() bool {
		sleep(b.t.Context(), 100*time.Millisecond)
		documents = b.list(b.t.Context(), b.shop)
		return !slices.ContainsFunc(documents, func(d document) bool { return d.Estado != store.Autorizado })
	})
	b.t.Logf("took %.1f s; the promise is %s", time.Since(start).Seconds(), promise)
	if atSRI := len(b.sri.Documents()); !drained || len(documents) < backlogSize || atSRI != len(documents) {
		b.t.Errorf("all authorised: %v; %d comprobantes, %d at the SRI", drained, len(documents), atSRI)
	}
}

func TestWorkResumesAfterAKill(t *testing.T) {
	t.Parallel()
	b := newBacklog(t, sqlite, (*simulator.Simulator).SetStalled)
	b.nodes[0].Kill()
	b.sri.SetStalled(false)
	start := time.Now()
	must(t, b.nodes[0].Restart(t.Context()))
	b.mustDrain(start, 5*time.Second)
}

func TestADeadServersWorkMovesOn(t *testing.T) {
	t.Parallel()
	b := newBacklog(t, postgres, (*simulator.Simulator).SetStalled)
	holder := int(b.sri.lastCaller.Load())
	b.nodes[holder].Kill()
	b.nodes = slices.Delete(slices.Clone(b.nodes), holder, holder+1)
	b.sri.SetStalled(false)
	b.mustDrain(time.Now(), 30*time.Second)
}

func TestAllIsFinalSoonAfterTheSRIReturns(t *testing.T) {
	t.Parallel()
	t.Run("from down", func(t *testing.T) {
		t.Parallel()
		b := newBacklog(t, sqlite, (*simulator.Simulator).SetDown)
		// Long enough for the probes to reach their longest pause.
		sleep(t.Context(), 10*time.Second)
		b.sri.SetDown(false)
		b.mustDrain(time.Now(), 30*time.Second)
	})
	t.Run("from stalled", func(t *testing.T) {
		t.Parallel()
		// The worst stall: a server's calls all hang for good, although the next ones would be answered.
		b := newBacklog(t, sqlite, func(sri *simulator.Simulator, _ bool) {
			sri.Script(simulator.Reception, slices.Repeat([]simulator.Behaviour{simulator.Delay(time.Hour)}, sriConcurrency)...)
		})
		b.awaitCalls(sriConcurrency)
		b.mustDrain(time.Now(), 30*time.Second)
	})
}

func TestSIGTERMDrains(t *testing.T) {
	onBoth(t, func(t *testing.T, e engine) {
		b := newBacklog(t, e, (*simulator.Simulator).SetStalled)
		n, o := b.nodes[b.sri.lastCaller.Load()], b.order(backlogSize)
		o.golem = true
		waiting := make(chan answer, 1)
		go func() { waiting <- o.request(0).sendTo(t.Context(), n.URL, 0, time.Minute) }()
		if !within(t.Context(), time.Minute, func() bool { return len(b.list(t.Context(), b.shop)) > backlogSize }) {
			t.Fatal("the waiting request was not stored")
		}
		start := time.Now()
		must(t, n.Stop())
		t.Logf("exited with status 0 in %.1f s, with the SRI stalled", time.Since(start).Seconds())
		if a := <-waiting; a.status != http.StatusAccepted {
			t.Errorf("the request that was waiting for the SRI got %d %s", a.status, a.body)
		}
		b.sri.SetStalled(false)
		start = time.Now()
		must(t, n.Restart(t.Context()))
		b.mustDrain(start, 5*time.Second)
	})
}
