package dispatch

import (
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// While requests crowd in, signing slows to tricklePerCore a second: a client is
// waiting for each request, and the signatures can catch up afterwards. A crowd is
// more than crowdPerCore at once, or more than floodPerCore a second, for each core.
// It counts for crowdLasts more: signers that took the processors between two waves
// would keep the next requests from being read, and so from being counted.
const (
	crowdPerCore   = 4
	floodPerCore   = 1000
	tricklePerCore = 15
	crowdLasts     = 50 * time.Millisecond
)

// Priority shares the processors between accepting and signing.
type Priority struct {
	accepting         atomic.Int64
	crowdUntil        atomic.Int64 // as time since start
	start             time.Time
	cores             chan struct{}
	arrivals, trickle *rate.Limiter
}

func newPriority() *Priority {
	cores := runtime.GOMAXPROCS(0)
	return &Priority{
		start: time.Now(), cores: make(chan struct{}, cores),
		arrivals: rate.NewLimiter(rate.Limit(floodPerCore*cores), floodPerCore*cores/20),
		trickle:  rate.NewLimiter(rate.Limit(tricklePerCore*cores), 1),
	}
}

// Foreground counts work that a client is waiting for, until done is called.
func (p *Priority) Foreground() (done func()) {
	if p.accepting.Add(1) > int64(crowdPerCore*cap(p.cores)) || !p.arrivals.Allow() {
		p.crowdUntil.Store(int64(time.Since(p.start) + crowdLasts))
	}
	return func() { p.accepting.Add(-1) }
}

func (p *Priority) crowded() bool { return int64(time.Since(p.start)) < p.crowdUntil.Load() }

func (p *Priority) background(work func()) {
	p.cores <- struct{}{}
	defer func() { <-p.cores }()
	for p.crowded() && !p.trickle.Allow() {
		time.Sleep(4 * time.Millisecond)
	}
	work()
}
