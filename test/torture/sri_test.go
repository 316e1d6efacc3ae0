//go:build unix

package torture

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/sri/simulator"
)

// everyFault has about one call in five go wrong, and one document in ten rejected.
func everyFault(seed uint64) simulator.Faults {
	return simulator.Faults{
		Seed: seed, Processing: 30 * time.Millisecond, Delay: 0.03, DelayMax: 500 * time.Millisecond,
		Reset: 0.02, Drop: 0.04, Redirect: 0.02, Fault: 0.02, HTML: 0.02, FalseZero: 0.08,
		Busy: 0.03, Internal: 0.04, Return: 0.05, Reject: 0.07, StaleRefusal: 0.3, StaleFor: time.Second,
	}
}

// sriGate stands before the simulator. It knows which server calls, and can keep an answer from it.
type sriGate struct {
	*simulator.Simulator
	url        string
	trap       atomic.Pointer[trap]
	lastCaller atomic.Int64
}

type trap struct {
	text   string
	caught chan heldAnswer
	// released is closed when the answer may go on.
	released <-chan struct{}
}

type heldAnswer struct {
	node int
	body []byte
}

func newSRIGate(t *testing.T) *sriGate {
	g := &sriGate{Simulator: simulator.New(simulator.Faults{}, time.Now)}
	mux := http.NewServeMux()
	mux.HandleFunc("/{node}/", g.serve)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	g.url = server.URL
	return g
}

func (g *sriGate) urlFor(node int) string { return fmt.Sprint(g.url, "/", node) }

func (g *sriGate) calls() int {
	return g.Calls(simulator.Reception) + g.Calls(simulator.Authorization) + g.Calls(simulator.Status)
}

func (g *sriGate) serve(w http.ResponseWriter, r *http.Request) {
	node, _ := strconv.Atoi(r.PathValue("node"))
	g.lastCaller.Store(int64(node))
	g.ServeHTTP(&trapWriter{w, g, node}, r)
}

// hold waits for the next answer that contains text, and keeps it back until ctx
// ends. It gives up if no server calls for longer than a dead one's lease lasts.
func (g *sriGate) hold(ctx context.Context, text string) (held heldAnswer, ok bool) {
	set := &trap{text, make(chan heldAnswer, 1), ctx.Done()}
	g.trap.Store(set)
	defer g.trap.Store(nil)
	select {
	case held = <-set.caught:
		return held, true
	case <-time.After(2 * lease):
	case <-ctx.Done():
	}
	return held, false
}

type trapWriter struct {
	http.ResponseWriter
	gate *sriGate
	node int
}

// Unwrap lets the simulator reach the connection, to reset it.
func (w *trapWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *trapWriter) Write(body []byte) (int, error) {
	if set := w.gate.trap.Load(); set != nil && bytes.Contains(body, []byte(set.text)) && w.gate.trap.CompareAndSwap(set, nil) {
		set.caught <- heldAnswer{w.node, bytes.Clone(body)}
		<-set.released
	}
	return w.ResponseWriter.Write(body)
}
