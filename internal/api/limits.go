package api

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/unavez/unavez/internal/wire"
)

const (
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

// CheckRate counts a request against its API key, and refuses one past the limit.
func (a *API) CheckRate(apiKeyID int64) error {
	l := &a.limits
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
