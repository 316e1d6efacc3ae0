package outbox

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/unavez/unavez/internal/database"
)

const (
	pageSize = 32
	// lingerFor keeps an idle lane, and its lease, ready for the next job.
	lingerFor = 2 * time.Second
	// After failuresToProbe unreachable jobs in a row, a lane runs one job at a
	// time, with a pause that doubles from firstPause to longestPause.
	failuresToProbe = 8
	firstPause      = 500 * time.Millisecond
	longestPause    = 8 * time.Second
)

// laneRunner starts one lane's jobs. Only its own goroutine touches its fields.
type laneRunner struct {
	*Runner
	lane   Lane
	worker *Worker
	wake   chan struct{}
	ended  chan outcome

	page     []Job
	more     bool // the database may hold due jobs that are not in page
	running  map[int64]bool
	lastTurn chan struct{}
	lastSlot chan struct{}
	leased   time.Time

	failures, probes int
	nextProbe        time.Time
}

type outcome struct {
	subject     int64
	unreachable bool
}

func newLaneRunner(r *Runner, lane Lane) *laneRunner {
	worker := r.workers[lane.Kind]
	return &laneRunner{
		Runner: r, lane: lane, worker: worker, more: true, running: map[int64]bool{},
		wake: make(chan struct{}, 1), ended: make(chan outcome, worker.Concurrency),
	}
}

// run starts jobs until the lane is idle, its lease is lost or ctx ends.
func (l *laneRunner) run(ctx, jobs context.Context) {
	defer l.leave(jobs)
	ticks := time.Tick(firstPause)
	for busy := time.Now(); time.Since(busy) < lingerFor && ctx.Err() == nil; {
		if !l.holdLease(ctx) {
			sleep(ctx, firstPause) // absorbs the signals of work that the holder will find
			return
		}
		l.fill(ctx, jobs)
		if len(l.running) > 0 || l.probing() && l.more {
			busy = time.Now()
		}
		select {
		case ended := <-l.ended:
			l.note(ended)
			busy = time.Now()
		case <-l.wake:
			l.more = true
		case <-ticks:
		case <-ctx.Done():
		}
	}
}

// holdLease reports whether this server may start the lane's jobs. A SQLite
// folder has one server, which needs no lease.
func (l *laneRunner) holdLease(ctx context.Context) bool {
	if !l.db.Shared() || time.Since(l.leased) < leaseFor/3 {
		return true
	}
	if time.Since(l.leased) > leaseFor {
		l.page, l.more = nil, true // another server may have done these meanwhile
	}
	asked := time.Now()
	held, err := lease(ctx, l.db, l.lane, l.holder)
	if held {
		l.leased = asked
	} else if err != nil && ctx.Err() == nil {
		l.log.Warn("cannot lease a lane", "lane", l.lane.String(), "error", err)
	}
	return held
}

func (l *laneRunner) leave(ctx context.Context) {
	for len(l.running) > 0 {
		l.note(<-l.ended)
	}
	if !l.leased.IsZero() {
		_ = release(context.WithoutCancel(ctx), l.db, l.lane, l.holder) // failing that, it expires
	}
}

func (l *laneRunner) probing() bool { return l.failures >= failuresToProbe }

func (l *laneRunner) note(ended outcome) {
	delete(l.running, ended.subject)
	if ended.unreachable {
		l.failures++
	} else {
		l.failures, l.probes = 0, 0
	}
}

// fill starts as many due jobs as the lane may run.
func (l *laneRunner) fill(ctx, jobs context.Context) {
	if l.probing() {
		l.probe(ctx, jobs)
		return
	}
	for len(l.running) < l.worker.Concurrency {
		if len(l.page) == 0 && l.more {
			l.fetch(ctx)
		}
		if len(l.page) == 0 {
			return
		}
		l.start(ctx, jobs, 0)
	}
}

func (l *laneRunner) probe(ctx, jobs context.Context) {
	if len(l.running) > 0 || time.Now().Before(l.nextProbe) {
		return
	}
	if l.fetch(ctx); len(l.page) == 0 {
		return
	}
	l.nextProbe = time.Now().Add(min(firstPause<<min(l.probes, 8), longestPause))
	l.probes++
	next := 0
	if l.probes%2 == 0 { // the fault may lie in the jobs tried so far
		next = max(0, slices.IndexFunc(l.page, func(j Job) bool { return j.fresh }))
	}
	l.start(ctx, jobs, next)
	l.page, l.more = nil, true
}

func (l *laneRunner) fetch(ctx context.Context) {
	page, err := dueJobs(l.db.Read(ctx), l.lane, l.db.Now(), pageSize+len(l.running))
	if err != nil {
		page = nil // the poll reports it, and wakes the lane again
	}
	l.page = slices.DeleteFunc(page, func(j Job) bool { return l.running[j.Subject] })
	l.more = len(l.page) >= pageSize
}

func (l *laneRunner) start(ctx, jobs context.Context, index int) {
	job := l.page[index]
	l.page = slices.Delete(l.page, index, index+1)
	l.running[job.Subject] = true
	if l.worker.Ordered {
		job.turn = turn{previous: l.lastTurn, passed: make(chan struct{})}
		l.lastTurn = job.passed
	}
	previousHasSlot, hasSlot := l.lastSlot, make(chan struct{})
	l.lastSlot = hasSlot
	go func() {
		// In order, or a job could hold the slot that the one it waits for needs.
		if previousHasSlot != nil {
			<-previousHasSlot
		}
		l.worker.slots <- struct{}{}
		close(hasSlot)
		unreachable := ctx.Err() == nil && l.do(jobs, &job)
		job.Pass()
		<-l.worker.slots
		l.ended <- outcome{job.Subject, unreachable}
	}()
}

// do runs a job and reports whether the other side was unreachable.
func (l *laneRunner) do(ctx context.Context, job *Job) bool {
	err := l.handle(ctx, job)
	if err == nil || errors.Is(err, ErrFenced) || ctx.Err() != nil {
		return false
	}
	if errors.Is(err, ErrUnreachable) {
		return true
	}
	job.Pass()
	l.log.Error("a job failed and will be tried again", "lane", l.lane.String(), "subject", job.Subject, "error", err)
	if l.db.Write(ctx, func(tx *database.Tx) error { return job.Save(tx, job.Progress, 5*time.Second) }) != nil {
		sleep(ctx, time.Second)
	}
	return false
}

func (l *laneRunner) handle(ctx context.Context, job *Job) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return l.worker.Handle(ctx, job)
}
