//go:build unix

package torture

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/sri/simulator"
	"github.com/unavez/unavez/test/harness"
)

const clients = 24

// plan says how much a run does.
type plan struct {
	seed     uint64
	requests int
	// tracks run side by side, and the faults of one track in turn. The first is the servers'.
	tracks [][]fault
	// patience is how long the work that is left at the end may make no progress.
	patience time.Duration
}

// fault is something bad that happens a number of times, spread evenly over the requests.
type fault struct {
	name  string
	times int
	// phase, from 0 to 1, is where in each of its stretches it falls.
	phase float64
	// strike returns once the fault is over, and says whether it found its occasion.
	strike func(client, context.Context) (bool, error)
}

// run is one torture.
type run struct {
	*rig
	plan
	shops   []*company
	book    book
	found   *findings
	figures figures

	// allowance is the count of requests past which clients wait for the servers' track.
	allowance atomic.Int64
	enough    atomic.Bool
}

type figures struct {
	start, end         time.Time
	struck             sync.Map // an *atomic.Int64 for each fault's name
	resends, midFlight atomic.Int64
}

func (f *figures) strikes(name string) *atomic.Int64 {
	count, _ := f.struck.LoadOrStore(name, new(atomic.Int64))
	return count.(*atomic.Int64)
}

// saleOneIn keeps a long run to mostly retries and replays, and gives a short one enough sales.
func (p plan) saleOneIn() int { return min(max(p.requests/1000, 6), 40) }

// torture runs a plan on a new installation, and returns with the checks made.
func torture(t *testing.T, e engine, binary harness.Binary, p plan) (*run, []document) {
	t.Helper()
	r := &run{rig: newRig(t, e, binary, "--wait", "300ms"), plan: p, book: book{byKey: map[string]*sale{}}, found: newFindings()}
	r.shops = []*company{r.addCompany(0), r.addCompany(100 * p.requests), r.addCompany(20)}
	r.shops[2].scarce = true
	r.sri.TakeNumber(r.shops[0].ruc, "01", "001-001-000000003")
	r.sri.SetFaults(everyFault(p.seed))

	r.figures.start = time.Now()
	if err := r.storm(t.Context()); err != nil {
		t.Fatalf("%v\n%s", err, r.found)
	}
	r.sri.SetFaults(simulator.Faults{})
	documents := r.conclude(t.Context())
	r.figures.end = time.Now()
	return r, documents
}

// storm runs the clients and the faults, until there have been enough of both.
func (r *run) storm(ctx context.Context) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	var shops, tracks sync.WaitGroup
	for i := range clients {
		shops.Go(func() { r.client(i).work(ctx) })
	}
	for i, track := range r.tracks {
		tracks.Go(func() {
			if err := r.client(clients+i).inflict(ctx, track, i == 0); err != nil {
				abort(err)
			}
		})
	}
	tracks.Wait()
	r.enough.Store(true)
	shops.Wait()
	return context.Cause(ctx)
}

func (r *run) client(i int) client { return client{r, rand.New(rand.NewPCG(r.seed, uint64(i)))} }

// inflict runs one track. The one that paces keeps the clients from running far ahead of it.
func (c client) inflict(ctx context.Context, track []fault, paces bool) error {
	type strike struct {
		fault
		at int
	}
	var strikes []strike
	for _, f := range track {
		for i := range f.times {
			strikes = append(strikes, strike{f, int((float64(i) + f.phase) / float64(f.times) * float64(c.requests))})
		}
	}
	slices.SortStableFunc(strikes, func(a, b strike) int { return cmp.Compare(a.at, b.at) })
	reach := func(requests int) error {
		if paces {
			c.allowance.Store(int64(requests + 500)) // so that clients are at full speed when the fault comes
		}
		for c.traffic.requests.Load() < int64(requests) && ctx.Err() == nil {
			time.Sleep(2 * time.Millisecond)
		}
		return ctx.Err()
	}
	for _, s := range strikes {
		if err := reach(s.at); err != nil {
			return err
		}
		struck, err := s.strike(c, ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		if struck {
			c.figures.strikes(s.name).Add(1)
		}
	}
	return reach(c.requests)
}

// report gives the run's figures, one a line.
func (r *run) report(documents []document) string {
	var text strings.Builder
	line := func(name string, value any) { fmt.Fprintf(&text, "\n%-34s %v", name, value) }
	line("seed", r.seed)
	line("requests", r.traffic.requests.Load())
	line("  met a network fault", r.traffic.faults.Load())
	line("  unanswered or 503, so retried", r.traffic.unanswered.Load())
	line("  replays", r.traffic.replays.Load())
	line("sales (idempotency keys)", len(r.book.all()))
	line("comprobantes", len(documents))
	states := map[string]int{}
	for _, d := range documents {
		states[string(d.Estado)]++
	}
	line("  by state", strings.Trim(fmt.Sprint(states), "map[]"))
	line("reenviar", r.figures.resends.Load())
	for _, f := range slices.Concat(r.tracks...) {
		line(f.name, r.figures.strikes(f.name).Load())
		if f.name == killsName {
			line("  with requests in flight", r.figures.midFlight.Load())
		}
	}
	line("SRI calls", r.sri.calls())
	line("duplicates", r.found.count(onePerKey)+r.found.count(oneClave))
	line("gaps", r.found.count(noGaps))
	line("losses", r.found.count(nothingLost))
	line("duration", r.figures.end.Sub(r.figures.start).Round(time.Second))
	return text.String()
}
