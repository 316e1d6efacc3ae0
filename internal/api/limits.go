package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/unavez/unavez/internal/jsontree"
	"github.com/unavez/unavez/internal/wire"
)

const (
	maxBody = 1 << 20
	// The server works on at most capacity usual bodies at once, a larger one
	// counting as one more for each bodyUnit. A request that finds no room within
	// admissionWait is turned away, so overload makes no growing queue.
	capacity      = 1024
	bodyUnit      = 4 << 10
	admissionWait = 100 * time.Millisecond
)

// limits guards the server from one API key, and from all of them together.
type limits struct {
	perSecond int
	byKey     sync.Map
	room      *semaphore.Weighted
}

func (l *limits) start(perSecond int) {
	l.perSecond, l.room = perSecond, semaphore.NewWeighted(capacity)
}

func (l *limits) checkRate(apiKeyID int64) error {
	if l.perSecond == 0 {
		return nil
	}
	limiter, known := l.byKey.Load(apiKeyID)
	if !known {
		limiter, _ = l.byKey.LoadOrStore(apiKeyID, rate.NewLimiter(rate.Limit(l.perSecond), l.perSecond))
	}
	if limiter.(*rate.Limiter).Allow() {
		return nil
	}
	return wire.RateLimited.Refuse("Esta API key superó las %d solicitudes por segundo y no se guardó nada. "+
		"Repita la solicitud después de los segundos que indica Retry-After.", l.perSecond).RetryIn(time.Second)
}

func (l *limits) admit(ctx context.Context, weight int64) error {
	if l.room.TryAcquire(weight) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, admissionWait)
	defer cancel()
	if l.room.Acquire(ctx, weight) != nil {
		return wire.Unavailable.Refuse("El servidor está saturado y no se guardó nada. " +
			"Repita la solicitud después de los segundos que indica Retry-After.").RetryIn(time.Second)
	}
	return nil
}

// readBody reads the whole body before any room is taken, so a slow client holds none.
func (c *call) readBody() ([]byte, error) {
	if c.r.ContentLength > maxBody {
		return nil, tooLarge()
	}
	body := bytes.NewBuffer(make([]byte, 0, min(max(c.r.ContentLength, 0), 64<<10)+bytes.MinRead))
	_, err := body.ReadFrom(http.MaxBytesReader(c.w, c.r.Body, maxBody))
	if tooLong := new(http.MaxBytesError); errors.As(err, &tooLong) {
		return nil, tooLarge()
	}
	if err != nil {
		return nil, wire.InvalidJSON.Refuse("El cuerpo no llegó completo o tardó demasiado, y no se guardó nada. Repita la solicitud.")
	}
	return body.Bytes(), nil
}

// hearOut prepares a refusal that may come before the body has been read, and
// returns the function to call once it is written. Closing on a client that is
// still sending would reset the connection, and it would never see why.
func (c *call) hearOut() (after func()) {
	response := http.NewResponseController(c.w)
	if c.r.ContentLength == 0 || c.r.Header.Get("Expect") != "" || response.EnableFullDuplex() != nil {
		return func() {}
	}
	return func() {
		if response.Flush() == nil {
			_, _ = io.CopyN(io.Discard, c.r.Body, 16*maxBody)
		}
	}
}

func tooLarge() error {
	return wire.TooLarge.Refuse("El cuerpo supera 1 MiB y no se guardó nada. Divida la operación en varios comprobantes.")
}

// withJSON parses a body and works on it, within the server's capacity.
func (c *call) withJSON(body []byte, work func(jsontree.Value) error) error {
	weight := int64(1 + len(body)/bodyUnit)
	if err := c.limits.admit(c.ctx, weight); err != nil {
		return err
	}
	defer c.limits.room.Release(weight)
	tree, err := jsontree.Parse(body)
	if err != nil {
		return wire.InvalidJSON.Refuse("No se guardó nada: %s.", err)
	}
	return work(tree)
}
