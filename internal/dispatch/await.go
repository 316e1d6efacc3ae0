package dispatch

import (
	"context"
	"sync"
	"time"

	"github.com/unavez/unavez/internal/store"
)

// waiters wakes the request that waits for a comprobante to be final. There is
// at most one: the request that created it.
type waiters struct{ byID sync.Map }

func (w *waiters) hear(topic any) {
	if id, ok := topic.(store.Settled); ok {
		if settled, ok := w.byID.LoadAndDelete(int64(id)); ok {
			close(settled.(chan struct{}))
		}
	}
}

// AwaitFinal returns a new comprobante once it is final or, when ctx ends, as it is then.
func (d *Dispatcher) AwaitFinal(ctx context.Context, c *store.Comprobante) *store.Comprobante {
	settled := make(chan struct{})
	d.waiters.byID.Store(c.ID, settled)
	defer d.waiters.byID.Delete(c.ID)
	// It polls too, since another server may be the one that settles it.
	for pause := 25 * time.Millisecond; !c.Estado.Final() && ctx.Err() == nil; pause = min(pause*3/2, 500*time.Millisecond) {
		select {
		case <-settled:
			settled = nil
		case <-time.After(pause):
		case <-ctx.Done():
		}
		// The comprobante is stored, so a failed read must not turn into a failed request.
		if latest, err := store.ComprobanteByID(d.db.Read(context.WithoutCancel(ctx)), c.ID); err == nil {
			c = latest
		}
	}
	return c
}
