//go:build unix

package torture

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/unavez/unavez/internal/wire"
)

const (
	histories      = 4
	historyClients = 6
	historySteps   = 30
	// historyCredits run out about two thirds of the way through.
	historyCredits = 30
)

// Concurrent requests, across servers and kills, must look as if served one at a time.
func TestHistoriesAreLinearizable(t *testing.T) {
	onBoth(t, func(t *testing.T, e engine) {
		r := newRig(t, e, build(t), "--wait", "0s")
		for h := range uint64(histories) {
			history := r.record(t.Context(), rand.New(rand.NewPCG(*seedFlag, h)))
			if result := porcupine.CheckOperationsTimeout(ledgerModel(historyCredits), history, time.Minute); result != porcupine.Ok {
				for _, op := range history {
					t.Log(time.Duration(op.Call), time.Duration(op.Return), op.Input, op.Output)
				}
				t.Fatalf("history %d: %s", h, result)
			}
		}
		t.Logf("%d histories of %d operations: %d requests, %d retried, %d replays", histories, historyClients*historySteps,
			r.traffic.requests.Load(), r.traffic.unanswered.Load(), r.traffic.replays.Load())
	})
}

// record has clients fight over a new company's keys and credits. An operation
// lasts from its first attempt to the answer of its last.
func (r *rig) record(ctx context.Context, random *rand.Rand) []porcupine.Operation {
	shop, start := r.addCompany(historyCredits), time.Now()
	operations := make([][]porcupine.Operation, historyClients)
	var group sync.WaitGroup
	for id := range operations {
		random := rand.New(rand.NewPCG(random.Uint64(), 0))
		group.Go(func() {
			for step := range historySteps {
				op := porcupine.Operation{ClientId: id, Call: int64(time.Since(start))}
				op.Input, op.Output = r.operate(ctx, random, shop, step)
				op.Return = int64(time.Since(start))
				operations[id] = append(operations[id], op)
			}
		})
	}
	var err error
	for range 2 {
		sleep(ctx, upTo(random, 100*time.Millisecond))
		err = errors.Join(err, r.victim(random).Restart(ctx))
	}
	group.Wait()
	must(r.t, err)
	return slices.Concat(operations...)
}

func (r *rig) operate(ctx context.Context, random *rand.Rand, shop *company, step int) (input any, output seen) {
	if random.IntN(6) == 0 {
		a := r.send(ctx, random, get(shop, "/cuenta"))
		output.status = a.status
		if credits := decode[wire.Cuenta](a).Creditos; credits != nil {
			output.number = int(*credits)
		}
		return readCredits{}, output
	}
	// The clients move through the keys together, so they meet on fresh ones.
	n, body := step+random.IntN(2), random.IntN(4)/3
	o := order{company: shop, key: fmt.Sprintf("venta-%03d", n), tipo: "facturas", golem: random.IntN(2) == 0, invalid: n%7 == 3}
	q := o.request(body)
	q.writes = true
	a := r.send(ctx, random, q)
	output = seen{outcome{status: a.status}, a.replayed(), a.repeated}
	if a.accepted() {
		output.status = http.StatusAccepted
		output.number, _ = strconv.Atoi(strings.TrimPrefix(decode[document](a).Numero, "001-001-"))
	}
	return issue{scopedKey{o.key, o.golem}, body, o.spoiled(body)}, output
}
