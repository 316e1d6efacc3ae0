package monthend

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/dispatch"
	"github.com/unavez/unavez/internal/sri"
	"github.com/unavez/unavez/internal/store"
)

const (
	// A comprobante is tried this often, unless timeouts use up retryFor first.
	attempts = 5
	retryFor = 25 * time.Second
	// vagueAttempts is fewer, since each answer adds to the comprobante's history.
	vagueAttempts = 3
	// silencesToGiveUp is how many comprobantes in a row must go unanswered for
	// the SRI to count as down. One alone may be a clave that it chokes on.
	silencesToGiveUp = 3
)

// Reconciler asks the SRI about each comprobante of a month and records what has changed.
type Reconciler struct {
	DB         *database.DB
	Dispatcher *dispatch.Dispatcher
	// Concurrency is how many comprobantes are asked about at once.
	Concurrency int
	// Pause is the wait before a first retry. It doubles for each later one.
	Pause    time.Duration
	Listener Listener
}

// silences counts the comprobantes in a row that one environment left unanswered.
type silences struct {
	run  atomic.Int64
	down atomic.Bool
}

// Run reconciles a scope. An environment that is down is given up, and the other goes on.
func (r *Reconciler) Run(ctx context.Context, scope Scope) error {
	parts, err := scope.parts(r.DB.Read(ctx), r.Listener)
	if err != nil {
		return err
	}
	silent := map[comprobante.Ambiente]*silences{comprobante.Pruebas: {}, comprobante.Produccion: {}}
	for _, p := range parts {
		if err := r.walk(ctx, p, silent[p.account.Ambiente]); err != nil {
			return err
		}
	}
	for _, ambiente := range comprobante.Ambientes {
		if silent[ambiente].down.Load() {
			err = errors.Join(err, fmt.Errorf("gave up on %s, where the SRI is not answering", ambiente))
		}
	}
	return err
}

func (r *Reconciler) walk(ctx context.Context, p part, silent *silences) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.Concurrency)
	err := store.Walk(r.DB.Read(ctx), p.filter, func(c *store.Comprobante) error {
		group.Go(func() error { return r.check(ctx, p.account, c, silent) })
		return ctx.Err()
	})
	if cause := group.Wait(); cause != nil {
		return cause
	}
	return err
}

func (r *Reconciler) check(ctx context.Context, account *store.Account, c *store.Comprobante, silent *silences) error {
	switch {
	case c.Estado == store.Anulado: // no state follows it
		r.Listener.Done(c, Unchanged, "")
		return nil
	case silent.down.Load():
		r.Listener.Done(c, NotAsked, "")
		return nil
	}
	now, status, err := r.consult(ctx, account, c, silent)
	if ctx.Err() != nil && err != nil {
		return ctx.Err()
	}
	if silence, ok := errors.AsType[*sri.Error](err); ok {
		if silent.run.Add(1) >= silencesToGiveUp {
			silent.down.Store(true)
		}
		r.Listener.Done(c, Failed, "no usable answer from the SRI ("+silence.Kind+")")
		return nil
	}
	if err != nil {
		return err
	}
	silent.run.Store(0)
	return r.report(r.DB.Read(ctx), c.Estado, now, status)
}

func (r *Reconciler) consult(ctx context.Context, account *store.Account, c *store.Comprobante, silent *silences) (*store.Comprobante, sri.Status, error) {
	start := time.Now()
	for attempt := 1; ; attempt++ {
		now, status, err := r.Dispatcher.Consult(ctx, account, c)
		_, unanswered := errors.AsType[*sri.Error](err)
		again := unanswered && attempt < attempts || err == nil && disagrees(now, status) && attempt < vagueAttempts
		if !again || silent.down.Load() || time.Since(start) > retryFor {
			return now, status, err
		}
		select {
		case <-time.After(r.Pause << (attempt - 1)):
		case <-ctx.Done():
			return nil, "", ctx.Err()
		}
	}
}

// disagrees reports whether the store and the SRI differ on whether c was ever authorised.
func disagrees(c *store.Comprobante, status sri.Status) bool {
	denied := status == sri.StatusUnknown || status == sri.StatusRefused
	return c.Estado.WasAuthorized() == denied
}

func (r *Reconciler) report(q database.Querier, before store.Estado, c *store.Comprobante, status sri.Status) error {
	switch {
	case c.Estado != before:
		remark := fmt.Sprintf("%s -> %s", before, c.Estado)
		replacement, err := store.Replacement(q, c.ID)
		if replacement != nil && c.Estado == store.Autorizado {
			remark += "; it had been replaced by " + replacement.Numero() + ", so annul or credit one of the two"
		}
		r.Listener.Done(c, Changed, remark)
		return err
	case status == sri.StatusUnknown && disagrees(c, status):
		r.Listener.Done(c, Failed, "the SRI gave no information on it (code 99); it stays "+string(c.Estado))
	case disagrees(c, status):
		r.Listener.Done(c, Failed, fmt.Sprintf("it is %s here but %s at the SRI; check it on the SRI's portal", c.Estado, status))
	case status == sri.StatusAnnulling:
		r.Listener.Done(c, Annulling, "PENDIENTE DE ANULAR at the SRI; valid until the recipient accepts")
	default:
		r.Listener.Done(c, Unchanged, "")
	}
	return nil
}
