package dispatch

import (
	"context"
	"fmt"
	"math/bits"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/outbox"
	"github.com/unavez/unavez/internal/sri"
	"github.com/unavez/unavez/internal/store"
)

// progress is what a comprobante's job remembers between attempts. It is stored,
// so its JSON names are part of the store's format.
type progress struct {
	Step step `json:"step,omitzero"`
	// Uncertain says that some submission's outcome was never learnt.
	Uncertain bool `json:"uncertain,omitzero"`
	// SilentSince is when the SRI began to show nothing, and Resends counts the submissions caused by that.
	SilentSince database.Time `json:"silent_since,omitzero"`
	Resends     int           `json:"resends,omitzero"`
	// Polls counts queries since the last submission, and Failures unanswered calls in a row.
	Polls    int `json:"polls,omitzero"`
	Failures int `json:"failures,omitzero"`
	// WatchedSince is when it was rejected.
	WatchedSince database.Time `json:"watched_since,omitzero"`
	// Collision holds an error 45 until a query tells whose the number is.
	Collision []sri.Message `json:"collision,omitzero"`
}

// attempt is one run of a comprobante's job.
type attempt struct {
	*Dispatcher
	progress
	ctx      context.Context
	job      *outbox.Job
	account  *store.Account
	c        *store.Comprobante
	versions []store.Version
	// events wait for the next write.
	events []store.Event
}

func (d *Dispatcher) handle(ctx context.Context, job *outbox.Job) (err error) {
	a := &attempt{Dispatcher: d, ctx: ctx, job: job}
	if job.Progress != "" {
		if err := json.Unmarshal([]byte(job.Progress), &a.progress); err != nil {
			return err
		}
	}
	if a.account, err = d.tenants.Account(ctx, job.Lane.Owner); err != nil {
		return err
	}
	if a.c, err = store.ComprobanteByID(d.db.Read(ctx), job.Subject); err != nil {
		return err
	}
	if a.versions, err = store.Versions(d.db.Read(ctx), job.Subject); err != nil {
		return err
	}
	if a.Step == toSign {
		return a.sign()
	}
	return a.ask()
}

// version is the latest, which is the one being sent.
func (a *attempt) version() *store.Version { return &a.versions[len(a.versions)-1] }

func (a *attempt) note(estado store.Estado, detail string) {
	a.events = append(a.events, store.Event{At: a.db.Now(), Estado: estado, Detail: detail})
}

// write runs advance, which must first save or finish the job, as that is the
// fence, and records the waiting events.
func (a *attempt) write(advance func(*database.Tx) error) error {
	return a.writeThen(advance, func(tx *database.Tx, c *store.Comprobante) error {
		store.Record(tx, c, a.events...)
		return nil
	})
}

// writeThen is write for a change that records the events itself.
func (a *attempt) writeThen(advance func(*database.Tx) error, change func(*database.Tx, *store.Comprobante) error) error {
	// What the SRI has said is worth storing even while the server shuts down.
	err := a.db.WriteAs(context.WithoutCancel(a.ctx), database.Hint{Patient: true}, func(tx *database.Tx) error {
		c, err := store.Relock(tx, a.c)
		if err != nil {
			return err
		}
		tx.OnCommit(func() { a.c = c })
		if err := advance(tx); err != nil {
			return err
		}
		return change(tx, c)
	})
	a.events = nil
	return err
}

func (a *attempt) save(tx *database.Tx, p progress, delay time.Duration) error {
	text, err := json.Marshal(&p)
	if err != nil {
		return err
	}
	return a.job.Save(tx, string(text), delay)
}

func (a *attempt) later(delay time.Duration) error {
	return a.write(func(tx *database.Tx) error { return a.save(tx, a.progress, delay) })
}

// retry puts the job off after a call whose outcome is unknown. It never gives up.
func (a *attempt) retry(call string, cause error) error {
	a.Failures++
	// A long outage would otherwise fill the history.
	if a.Step != watching && (a.Failures <= 16 || bits.OnesCount(uint(a.Failures)) == 1) {
		a.note("", fmt.Sprintf("%s sin resultado conocido (intento %d). %s", call, a.Failures, cause))
	}
	if err := a.later(min(250*time.Millisecond<<min(a.Failures-1, 8), 8*time.Second)); err != nil {
		return err
	}
	return outbox.ErrUnreachable
}

func (a *attempt) authorize(v verdict) error {
	return a.writeThen(a.job.Finish, func(tx *database.Tx, c *store.Comprobante) error { return authorize(tx, c, v, a.events) })
}

// reject makes the comprobante final, and goes on watching its clave if the SRI
// may hold a submission that we know nothing of.
func (a *attempt) reject(estado store.Estado, messages []sri.Message) error {
	return a.writeThen(func(tx *database.Tx) error {
		if a.Uncertain {
			return a.save(tx, progress{Step: watching, WatchedSince: tx.Now()}, 2*time.Second)
		}
		return a.job.Finish(tx)
	}, func(tx *database.Tx, c *store.Comprobante) error {
		if estado == store.Devuelto && a.Collision != nil {
			store.CountCollision(tx, c)
		} else {
			store.ResetCollisions(tx, c)
		}
		c.Mensajes = messages
		return settle(tx, c, estado, a.events)
	})
}
