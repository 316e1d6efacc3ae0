// Package dispatch takes stored comprobantes to the SRI: it signs, stores the
// signed bytes, sends them, and asks until the answer is final.
//
// Silence from the SRI means "unknown", never "no". Every step is safe to run twice.
package dispatch

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/outbox"
	"github.com/unavez/unavez/internal/sri"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/tenants"
)

// callTimeout bounds one call. Much longer, and work stuck on a stalled SRI
// would not resume promptly when it is back.
const callTimeout = 15 * time.Second

// Config says where the SRI is and how hard to press it.
type Config struct {
	// PruebasURL and ProduccionURL are the base URLs of the two environments.
	PruebasURL, ProduccionURL string
	// Concurrency is the most calls under way for one company in one environment.
	Concurrency int
	// Observe, if set, is told of every call. Failure is the sri.Error's kind, or "".
	Observe func(ambiente comprobante.Ambiente, service string, took time.Duration, failure string)
}

// Dispatcher is the SRI's side of a server. It is safe for concurrent use.
type Dispatcher struct {
	// Priority lets requests go ahead of signing.
	Priority *Priority

	db      *database.DB
	tenants *tenants.Directory
	config  Config
	clients map[comprobante.Ambiente]*sri.Client
	slots   sync.Map // a semaphore for each account
	waiters waiters
}

// New returns a dispatcher. It runs no job until it is registered.
func New(db *database.DB, tenants *tenants.Directory, config Config) (*Dispatcher, error) {
	pruebas, errPruebas := sri.NewClient(config.PruebasURL, callTimeout)
	produccion, errProduccion := sri.NewClient(config.ProduccionURL, callTimeout)
	if err := errors.Join(errPruebas, errProduccion); err != nil {
		return nil, err
	}
	d := &Dispatcher{
		Priority: newPriority(), db: db, tenants: tenants, config: config,
		clients: map[comprobante.Ambiente]*sri.Client{comprobante.Pruebas: pruebas, comprobante.Produccion: produccion},
	}
	db.Listen(d.waiters.hear)
	return d, nil
}

// Register makes the dispatcher the worker of the SRI's lanes. A lane runs three jobs
// for each call that it may make, so that some sign while others wait on the disk or the SRI.
func (d *Dispatcher) Register(runner *outbox.Runner) {
	for _, ambiente := range comprobante.Ambientes {
		runner.Register(tenants.SRIKind(ambiente), outbox.Worker{Concurrency: 3 * d.config.Concurrency, Ordered: true, Handle: d.handle})
	}
}

// call makes one call to the SRI within the account's limit, which jobs and
// `consultar` share. Every error it returns is an *sri.Error.
func call[In, Out any](ctx context.Context, d *Dispatcher, account *store.Account, service string,
	method func(*sri.Client, context.Context, In) (Out, error), in In,
) (out Out, err error) {
	stored, known := d.slots.Load(account.ID)
	if !known {
		stored, _ = d.slots.LoadOrStore(account.ID, make(chan struct{}, d.config.Concurrency))
	}
	slots := stored.(chan struct{})
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return out, &sri.Error{Kind: sri.KindTimeout, Text: "El SRI no ha respondido a las llamadas anteriores."}
	}
	start := time.Now()
	out, err = method(d.clients[account.Ambiente], ctx, in)
	if d.config.Observe != nil {
		failure := &sri.Error{}
		errors.As(err, &failure)
		d.config.Observe(account.Ambiente, service, time.Since(start), failure.Kind)
	}
	return out, err
}

// submit sends a job's document in its turn. The next job queues for the SRI only
// once this one is through, so that submissions start in number order.
func (d *Dispatcher) submit(ctx context.Context, account *store.Account, job *outbox.Job, signed []byte) (sri.Reception, error) {
	job.AwaitTurn()
	return call(ctx, d, account, "reception", func(client *sri.Client, ctx context.Context, signed []byte) (sri.Reception, error) {
		job.Pass()
		return client.Submit(ctx, signed)
	}, signed)
}

func (d *Dispatcher) authorizations(ctx context.Context, account *store.Account, clave string) ([]sri.Authorization, error) {
	return call(ctx, d, account, "authorization", (*sri.Client).Authorizations, clave)
}

func (d *Dispatcher) status(ctx context.Context, account *store.Account, clave string) (sri.Status, error) {
	return call(ctx, d, account, "status", (*sri.Client).Status, clave)
}
