//go:build unix

package torture

import (
	"context"
	"fmt"
	"net/http/httptest"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/database/dbtest"
	"github.com/unavez/unavez/test/harness"
)

// engine is a kind of installation: one server on SQLite, or three on one PostgreSQL.
type engine string

const (
	sqlite   engine = "sqlite"
	postgres engine = "postgres"
)

// rig is an installation, with a faulty network before it and a simulated SRI behind.
type rig struct {
	t     *testing.T
	store harness.Store
	// dir is the SQLite folder. cluster is nil on SQLite.
	dir     string
	cluster *dbtest.Cluster
	nodes   []*node
	sri     *sriGate
	traffic traffic

	companies int
	// databaseUp is held while PostgreSQL is down, and by whatever needs it up.
	databaseUp sync.Mutex
}

// node is a server behind its own faulty proxy.
type node struct {
	*harness.Process
	proxy    *httptest.Server
	inFlight atomic.Int64
	// writing is offered a value as each request that may create something sets out for it.
	writing chan struct{}
}

func newRig(t *testing.T, e engine, binary harness.Binary, flags ...string) *rig {
	t.Helper()
	r := &rig{t: t, dir: t.TempDir(), sri: newSRIGate(t)}
	r.store, r.nodes = binary.SQLite(r.dir), make([]*node, 1)
	if e == postgres {
		r.cluster = dbtest.OwnCluster(t)
		r.store, r.nodes = binary.Postgres(r.cluster.URL), make([]*node, 3)
	}
	r.store = r.store.With(clockVariable + "=" + r.clockFile())
	flags = append([]string{"--rate-limit", "0", "--log-level", "warn"}, flags...)
	for i := range r.nodes {
		server, err := r.store.Serve(t.Context(), r.sri.urlFor(i), flags...)
		must(t, err)
		n := &node{Process: server, writing: make(chan struct{})}
		n.proxy, r.nodes[i] = newProxy(n), n
		t.Cleanup(func() {
			n.Kill()
			n.proxy.Close()
			if log := n.Log(); t.Failed() {
				t.Logf("the log of server %d ends:\n%s", i, log[max(0, len(log)-3000):])
			}
		})
	}
	return r
}

// company is a tenant in pruebas.
type company struct {
	ruc, secret string
	// granted is all the credits that it was given. Zero means unmetered.
	granted int
	// scarce says that it may run out of them.
	scarce bool
}

func (r *rig) addCompany(credits int) *company {
	r.t.Helper()
	r.companies++
	c := &company{ruc: fmt.Sprintf("179%07d001", r.companies)}
	must(r.t, r.store.AddCompany(r.t.Context(), c.ruc))
	var err error
	c.secret, err = r.store.CreateKey(r.t.Context(), c.ruc)
	must(r.t, err)
	if credits > 0 {
		must(r.t, r.grant(r.t.Context(), c, credits))
	}
	return c
}

func (r *rig) grant(ctx context.Context, c *company, credits int) error {
	r.databaseUp.Lock()
	defer r.databaseUp.Unlock()
	c.granted += credits
	_, err := r.store.Run(ctx, "credits", "add", "--ruc", c.ruc, "--env", "pruebas", strconv.Itoa(credits))
	return err
}

// restart starts a killed server once the database is up, as a supervisor would in the end.
func (r *rig) restart(ctx context.Context, n *node) error {
	r.databaseUp.Lock()
	defer r.databaseUp.Unlock()
	return n.Restart(ctx)
}

// within polls until done is true, and reports whether that took less than limit.
func within(ctx context.Context, limit time.Duration, done func() bool) bool {
	for start := time.Now(); !done(); sleep(ctx, 20*time.Millisecond) {
		if time.Since(start) > limit || ctx.Err() != nil {
			return false
		}
	}
	return true
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
