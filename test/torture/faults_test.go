//go:build unix

package torture

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/unavez/unavez/internal/sri/simulator"
)

const (
	// lease is how long a silent server keeps its work from the others.
	lease     = 15 * time.Second
	killsName = "kills"
)

func kills(times int) fault { return fault{killsName, times, 0.7, client.kill} }

func zombies(times int) fault {
	return fault{"pauses holding a stale refusal", times, 0.05, client.zombie}
}

// everything is the whole torture, in proportion to a number of kills.
func everything(e engine, n int) [][]fault {
	servers := []fault{
		kills(n),
		{"short pauses", 1 + n/20, 0.5, client.shortPause},
		{"pauses longer than the lease", 1 + n/200, 0.1, client.longPause},
		{"credit top-ups", 1 + n/20, 0.45, client.topUp},
	}
	sri := []fault{
		{"SRI outages", 1 + n/50, 0.35, outage((*simulator.Simulator).SetDown)},
		{"SRI stalls", 1 + n/50, 0.6, outage((*simulator.Simulator).SetStalled)},
		{"bursts of empty SRI replies", 1 + n/10, 0.8, client.emptyReplies},
	}
	if e == sqlite {
		return [][]fault{append(servers, fault{"full disks", 1 + n/50, 0.25, client.fillDisk}), sri}
	}
	return [][]fault{append(servers, zombies(1+n/200)), sri, {{"database crashes", 2 + n/25, 0.8, client.crashDatabase}}}
}

func upTo(random *rand.Rand, d time.Duration) time.Duration {
	return time.Duration(random.Int64N(int64(d)))
}

// victim picks a server, and returns at some point of its work on a request that writes.
func (r *rig) victim(random *rand.Rand) *node {
	n, into := r.nodes[random.IntN(len(r.nodes))], upTo(random, 4*time.Millisecond)
	select {
	case <-n.writing:
		time.Sleep(into)
	case <-time.After(time.Second):
	}
	return n
}

func (c client) kill(ctx context.Context) (bool, error) {
	n := c.victim(c.random)
	if !n.Running() {
		return false, errors.New("a server has died by itself")
	}
	if n.inFlight.Load() > 0 {
		c.figures.midFlight.Add(1)
	}
	n.Kill()
	if c.cluster != nil && !c.oneIn(4) {
		if err := c.endLeases(ctx); err != nil {
			return false, err
		}
	}
	return true, c.restart(ctx, n)
}

// frozen runs meanwhile with the server under SIGSTOP.
func (n *node) frozen(meanwhile func() error) error {
	if err := n.Pause(); err != nil {
		return err
	}
	return errors.Join(meanwhile(), n.Resume())
}

func (n *node) freeze(ctx context.Context, d time.Duration) error {
	return n.frozen(func() error {
		sleep(ctx, d)
		return nil
	})
}

// shortPause may catch a transaction open, with a series locked.
func (c client) shortPause(ctx context.Context) (bool, error) {
	return true, c.victim(c.random).freeze(ctx, upTo(c.random, 4*time.Second))
}

// longPause freezes a server in the middle of a call to the SRI, so one that holds a lease.
func (c client) longPause(ctx context.Context) (bool, error) {
	ctx, release := context.WithCancel(ctx)
	defer release()
	held, _ := c.sri.hold(ctx, "RECIBIDA")
	return true, c.nodes[held.node].freeze(ctx, lease+2*time.Second)
}

var claveAsked = regexp.MustCompile(`\d{49}`)

// zombie is the worst that a pause can do. A server is frozen with a refusal on
// its way to it. Another takes over, and the comprobante is sent again and
// authorised. Then the first wakes up and reads its refusal.
func (c client) zombie(ctx context.Context) (overtaken bool, err error) {
	holding, release := context.WithCancel(ctx)
	defer release()
	c.sri.Script(simulator.Reception, simulator.Reject("39"))
	held, ok := c.sri.hold(holding, "NO AUTORIZADO")
	if !ok {
		return false, nil
	}
	other, clave := c.nodes[(held.node+1)%len(c.nodes)], string(claveAsked.Find(held.body))
	err = c.nodes[held.node].frozen(func() error {
		err := c.endLeases(ctx)
		overtaken = err == nil && within(ctx, lease/2, func() bool { return c.getAuthorized(ctx, other, clave) })
		return err
	})
	release()
	sleep(ctx, 500*time.Millisecond) // or the next kill might spare us its write
	return overtaken, err
}

// endLeases saves waiting for them to run out. Otherwise frequent kills would find
// the SRI's work idle, and a frozen server's call would time out before it woke.
// The leases of live servers end too, so that two may work on one job.
func (r *rig) endLeases(ctx context.Context) error {
	r.databaseUp.Lock()
	defer r.databaseUp.Unlock()
	conn, err := pgx.Connect(ctx, r.cluster.URL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, `UPDATE leases SET expires_at = 0 WHERE lane IN (SELECT lane FROM leases FOR UPDATE SKIP LOCKED)`)
	return err
}

// getAuthorized resends a comprobante if it stands rejected, and reports whether it is authorised.
func (c client) getAuthorized(ctx context.Context, n *node, clave string) bool {
	for _, shop := range c.shops {
		d := decode[document](get(shop, "/comprobantes/"+clave).sendTo(ctx, n.URL, 0, impatience))
		if s := c.book.find(d.Key); s != nil {
			if s.see(c.found, told{}, d); d.Estado.Rejected() {
				s.action(d, "reenviar").sendTo(ctx, n.URL, 0, impatience)
			}
			return d.Estado.WasAuthorized()
		}
	}
	return false
}

// topUp gives the scarce company about half of what it will ask for until the next one.
func (c client) topUp(ctx context.Context) (bool, error) {
	scarce := c.shops[len(c.shops)-1]
	return true, c.grant(ctx, scarce, max(20, len(c.book.all())/len(c.shops)/2-scarce.granted))
}

func (c client) crashDatabase(ctx context.Context) (bool, error) {
	c.databaseUp.Lock()
	defer c.databaseUp.Unlock()
	c.victim(c.random)
	if err := c.cluster.Crash(); err != nil {
		return false, fmt.Errorf("stop: %w", err)
	}
	sleep(ctx, upTo(c.random, time.Second))
	return true, c.cluster.Start()
}

// outage lasts a few seconds. In a long run some outlast the servers' timeout for a call.
func outage(set func(*simulator.Simulator, bool)) func(client, context.Context) (bool, error) {
	return func(c client, ctx context.Context) (bool, error) {
		length := time.Second + upTo(c.random, 2*time.Second)
		if c.requests >= 100_000 && c.oneIn(5) {
			length += lease
		}
		set(c.sri.Simulator, true)
		defer set(c.sri.Simulator, false)
		sleep(ctx, length)
		return true, nil
	}
}

// emptyReplies is the one breakdown that the simulator never draws at random.
func (c client) emptyReplies(context.Context) (bool, error) {
	c.sri.Script(simulator.Reception, simulator.Empty, simulator.AfterStoring(simulator.Empty))
	c.sri.Script(simulator.Authorization, simulator.Empty, simulator.Empty)
	return true, nil
}
