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
	ticker := time.Tick(firstPause)
	for busy := time.Now(); ctx.Err() == nil; {
		// The database is not touched until there is a slot for a job, so that
		// waiting lanes cost nothing however many they are.
		slots, wake, ticks := chan struct{}(nil), l.wake, ticker
		if l.wantsSlot() {
			slots, wake = l.worker.extra, nil
			if len(l.running) == 0 {
				slots, ticks = l.worker.first, nil // a tick would lose its place in the queue
			}
		}
		select {
		case slots <- struct{}{}:
			if !l.holdLease(ctx) {
				<-slots
				sleep(ctx, firstPause) // absorbs the signals of work that the holder will find
				return
			}
			if job := l.next(ctx); job != nil {
				l.start(jobs, job, slots)
			} else {
				<-slots
			}
		case ended := <-l.ended:
			l.note(ended)
			busy = time.Now()
		case <-wake:
			l.more = true
		case <-ticks:
			idle := len(l.running) == 0 && !l.more
			if idle && time.Since(busy) > lingerFor || !idle && !l.holdLease(ctx) {
				return
			}
		case <-ctx.Done():
		}
	}
}

func (l *laneRunner) wantsSlot() bool {
	if l.probing() {
		return l.more && len(l.running) == 0 && !time.Now().Before(l.nextProbe)
	}
	return (l.more || len(l.page) > 0) && len(l.running) < l.worker.Concurrency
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
		l.failures, l.more = l.failures+1, true
	} else {
		l.failures, l.probes = 0, 0
	}
}

// next takes the job to start, or returns nil if none is due.
func (l *laneRunner) next(ctx context.Context) *Job {
	if len(l.page) == 0 || l.probing() {
		l.fetch(ctx)
	}
	if len(l.page) == 0 {
		return nil
	}
	job := l.page[0]
	l.page = l.page[1:]
	if l.probing() {
		l.nextProbe = time.Now().Add(min(firstPause<<min(l.probes, 8), longestPause))
		l.probes++
		// Every other probe is of fresh work: the fault may lie in the jobs tried so far.
		if fresh := slices.IndexFunc(l.page, func(j Job) bool { return j.fresh }); l.probes%2 == 0 && !job.fresh && fresh >= 0 {
			job = l.page[fresh]
		}
		l.page, l.more = nil, true
	}
	return &job
}

func (l *laneRunner) fetch(ctx context.Context) {
	page, err := dueJobs(l.db.Read(ctx), l.lane, l.db.Now(), pageSize+len(l.running))
	if err != nil {
		page = nil // the poll reports it, and wakes the lane again
	}
	l.page = slices.DeleteFunc(page, func(j Job) bool { return l.running[j.Subject] })
	l.more = len(l.page) >= pageSize
}

// start runs a job in the slot that the lane has taken.
func (l *laneRunner) start(ctx context.Context, job *Job, slots chan struct{}) {
	l.running[job.Subject] = true
	if l.worker.Ordered {
		job.turn = turn{previous: l.lastTurn, passed: make(chan struct{})}
		l.lastTurn = job.passed
	}
	go func() {
		unreachable := l.do(ctx, job)
		job.Pass()
		<-slots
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
