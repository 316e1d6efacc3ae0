package notify

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/outbox"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

// backoff is the wait after each failed attempt: about three days in all.
var backoff = []time.Duration{
	5 * time.Second, 30 * time.Second, 2 * time.Minute, 10 * time.Minute, 30 * time.Minute, time.Hour,
	2 * time.Hour, 4 * time.Hour, 8 * time.Hour, 12 * time.Hour, 20 * time.Hour, 24 * time.Hour,
}

// keptAttempts bounds a delivery's log, however often it is redelivered.
const keptAttempts = 30

// result is how one attempt ended.
type result struct {
	// estado is pending when another attempt may succeed.
	estado store.DeliveryState
	code   int
	// detail is for the account's delivery log. Cause is for the server's log, and
	// holds no secret, URL or buyer's address.
	detail, cause string
	// unreachable says that the fault is not this delivery's, so the lane should slow down.
	unreachable bool
	// wait is the least that the receiver asked to be left alone.
	wait time.Duration
}

// handler makes a worker of an attempt. The job's progress counts the attempts that failed.
func (s *Service) handler(attempt func(context.Context, *store.Delivery) (result, error)) func(context.Context, *outbox.Job) error {
	return func(ctx context.Context, job *outbox.Job) error {
		d, err := store.DeliveryByID(s.db.Read(ctx), job.Subject)
		if errors.Is(err, database.ErrNotFound) {
			return s.db.Write(ctx, job.Finish) // purged since the job was read
		}
		if err != nil {
			return err
		}
		at, start := s.db.Now(), time.Now()
		r, err := attempt(ctx, d)
		if ctx.Err() != nil {
			return ctx.Err() // the server is stopping, which is no fault of the receiver
		}
		if err != nil {
			s.log.Error("cannot prepare a delivery", "delivery_id", d.PublicID, "error", err)
			r = result{estado: store.DeliveryPending, detail: "El servidor no pudo preparar el envío; la causa está en su registro."}
		}
		d.Attempts = append(d.Attempts, store.Attempt{At: at, Millis: time.Since(start).Milliseconds(), Code: r.code, Detail: r.detail})
		d.Attempts = d.Attempts[max(0, len(d.Attempts)-keptAttempts):]
		if err := s.record(ctx, job, d, r); err != nil || !r.unreachable {
			return err
		}
		return outbox.ErrUnreachable
	}
}

// record stores an attempt's result, and schedules the next one if there is to be any.
func (s *Service) record(ctx context.Context, job *outbox.Job, d *store.Delivery, r result) error {
	failures, _ := strconv.Atoi(job.Progress) // "" at first
	d.Estado, d.NextAt = r.estado, 0
	if d.Estado == store.DeliveryPending && failures >= len(backoff) {
		d.Estado = store.DeliveryFailed
	}
	err := s.db.Write(ctx, func(tx *database.Tx) (err error) {
		if d.Estado == store.DeliveryPending {
			delay := max(retryDelay(failures), r.wait)
			d.NextAt, err = tx.Now().Add(delay), job.Save(tx, strconv.Itoa(failures+1), delay)
		} else {
			err = job.Finish(tx)
		}
		if err == nil {
			store.UpdateDelivery(tx, d)
		}
		return err
	})
	if err == nil && (d.Estado == store.DeliveryPending || d.Estado == store.DeliveryFailed) {
		s.log.Warn("a delivery failed", "delivery_id", d.PublicID, "channel", job.Lane.Kind, "attempt", failures+1,
			"will_retry", d.Estado == store.DeliveryPending, "code", r.code, "cause", r.cause)
	}
	return err
}

// retryDelay spreads the retries after the first by up to a tenth, so that those
// of one outage do not all come back together.
func retryDelay(failures int) time.Duration {
	delay := backoff[failures]
	if failures > 0 {
		delay += rand.N(delay / 10)
	}
	return delay
}

// Redeliver sends one of an account's deliveries again now, under the same id
// and with a whole new schedule of retries.
func (s *Service) Redeliver(ctx context.Context, accountID int64, id string) (d *store.Delivery, err error) {
	err = s.db.Write(ctx, func(tx *database.Tx) error {
		if d, err = store.FindDelivery(tx, accountID, id); err != nil {
			return err
		}
		if err := s.checkDeliverable(tx, d); err != nil {
			return err
		}
		d, err = requeue(tx, d)
		return err
	})
	return d, err
}

func (s *Service) checkDeliverable(tx *database.Tx, d *store.Delivery) error {
	if d.IsMail() {
		return s.checkMailer()
	}
	w, err := store.WebhookByID(tx, d.WebhookID)
	if err == nil && w.DeletedAt != 0 {
		return wire.InvalidState.Refuse("El webhook de esta entrega fue eliminado, así que no se puede reenviar.")
	}
	return err
}

func requeue(tx *database.Tx, d *store.Delivery) (*store.Delivery, error) {
	// The job comes first, as in record, and the delivery is read again once no attempt can be adding to it.
	outbox.Put(tx, laneOf(d), d.ID)
	d, err := store.DeliveryByID(tx, d.ID)
	if err != nil {
		return nil, err
	}
	d.Estado, d.QueuedAt, d.NextAt = store.DeliveryPending, tx.Now(), tx.Now()
	store.UpdateDelivery(tx, d)
	return d, nil
}
