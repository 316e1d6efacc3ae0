package outbox

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/unavez/unavez/internal/database"
)

const (
	pollEvery = 100 * time.Millisecond
	// drainFor is how long running jobs may go on after the runner is told to stop.
	drainFor = 5 * time.Second
	// Slots bound the jobs of one kind running at once, and so their memory. A lane's
	// first job has a pool of its own, which a few stalled lanes cannot use up.
	firstSlots = 128
	extraSlots = 64
)

// ErrUnreachable is what Handle returns, after saving the job for later, when the
// other side did not answer. A lane where that keeps happening slows to probing.
var ErrUnreachable = errors.New("the other side is unreachable")

// Worker runs the jobs of one kind of lane.
type Worker struct {
	// Concurrency is the most jobs of one lane that run at once, over all servers.
	Concurrency int
	// Ordered makes Job.AwaitTurn and Job.Pass take effect.
	Ordered bool
	// Handle does a job and must Save or Finish it. It may be called again for
	// work already done. After an unexpected error the job is tried again shortly.
	Handle func(ctx context.Context, job *Job) error

	first, extra chan struct{}
}

// Runner finds lanes with due work and runs their jobs.
type Runner struct {
	db      *database.DB
	log     *slog.Logger
	workers map[string]*Worker
	// holder is this process's name in leases.
	holder int64
	// nudge says that woken is not empty.
	nudge chan struct{}

	mu     sync.Mutex
	active map[Lane]*laneRunner
	woken  map[Lane]struct{}
}

// NewRunner returns a runner with no workers.
func NewRunner(db *database.DB, log *slog.Logger) *Runner {
	r := &Runner{
		db: db, log: log, workers: map[string]*Worker{}, holder: rand.Int64(),
		nudge: make(chan struct{}, 1), active: map[Lane]*laneRunner{}, woken: map[Lane]struct{}{},
	}
	db.Listen(func(topic any) {
		if lane, ok := topic.(Lane); ok {
			r.wake(lane)
		}
	})
	return r
}

// Register gives a kind of lane its worker. Call it before Run.
func (r *Runner) Register(kind string, worker Worker) {
	worker.first, worker.extra = make(chan struct{}, firstSlots), make(chan struct{}, max(extraSlots, worker.Concurrency))
	r.workers[kind] = &worker
}

// Run works until ctx ends, and returns when the jobs under way have ended too.
func (r *Runner) Run(ctx context.Context) {
	jobs, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	var running sync.WaitGroup
	running.Go(func() { r.poll(ctx) })
	for ctx.Err() == nil {
		select {
		case <-r.nudge:
			for _, l := range r.takeWoken() {
				running.Go(func() {
					l.run(ctx, jobs)
					r.mu.Lock()
					defer r.mu.Unlock()
					delete(r.active, l.lane)
				})
			}
		case <-ctx.Done():
		}
	}
	defer time.AfterFunc(drainFor, abort).Stop()
	running.Wait()
}

func (r *Runner) wake(lane Lane) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if l, ok := r.active[lane]; ok {
		signal(l.wake)
	} else if r.workers[lane.Kind] != nil {
		r.woken[lane] = struct{}{}
		signal(r.nudge)
	}
}

func (r *Runner) takeWoken() []*laneRunner {
	r.mu.Lock()
	defer r.mu.Unlock()
	var lanes []*laneRunner
	for lane := range r.woken {
		r.active[lane] = newLaneRunner(r, lane)
		lanes = append(lanes, r.active[lane])
	}
	clear(r.woken)
	return lanes
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// poll finds what no signal announces: retries that have come due, and work
// queued or left behind by other processes.
func (r *Runner) poll(ctx context.Context) {
	var last, rewound database.Time
	for ctx.Err() == nil {
		start, now := time.Now(), r.db.Now()
		if now < last.Add(-time.Second) || now.Sub(rewound) > 20*time.Second {
			if rewind(ctx, r.db) == nil {
				rewound = now
			}
		}
		last = now
		lanes, err := dueLanes(r.db.Read(ctx), r.holder, now)
		for _, lane := range lanes {
			r.wake(parseLane(lane))
		}
		// With very many lanes, polling keeps to a small share of the time.
		pause := min(max(pollEvery, 50*time.Since(start)), time.Second)
		if err != nil && ctx.Err() == nil {
			r.log.Warn("cannot look for due work", "error", err)
			pause = time.Second
		}
		sleep(ctx, pause)
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
