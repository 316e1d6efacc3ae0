package outbox_test

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/database/dbtest"
	"github.com/unavez/unavez/internal/outbox"
	"github.com/unavez/unavez/internal/server/servertest"
)

// node is a process with its own view of the database and its own runner.
type node struct {
	*database.DB
	t *testing.T
}

func startNode(t *testing.T, options database.Options, concurrency int, handle func(node, *outbox.Job) error) node {
	n := node{dbtest.Open(t, options), t}
	runner := outbox.NewRunner(n.DB, slog.New(slog.DiscardHandler))
	runner.Register("test", outbox.Worker{Concurrency: concurrency, Handle: func(_ context.Context, job *outbox.Job) error { return handle(n, job) }})
	var running sync.WaitGroup
	running.Go(func() { runner.Run(t.Context()) })
	t.Cleanup(running.Wait)
	return n
}

func (n node) put(owner int64, subjects ...int64) {
	servertest.Must(n.t, n.Write(n.t.Context(), func(tx *database.Tx) error {
		for _, subject := range subjects {
			outbox.Put(tx, outbox.Lane{Kind: "test", Owner: owner}, subject)
		}
		return nil
	}))
}

func (n node) finish(job *outbox.Job) error { return n.Write(context.Background(), job.Finish) }

func (n node) awaitJobs(want int) {
	servertest.Eventually(n.t, "the jobs are done", func() bool {
		left, err := database.Value[int](n.Read(n.t.Context()), `SELECT count(*) FROM outbox`)
		return err == nil && left == want
	})
}

func TestBlockedLanesDelayNoOther(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, options database.Options) {
		n := startNode(t, options, 8, func(n node, job *outbox.Job) error {
			if job.Lane.Owner > 0 {
				<-t.Context().Done()
			}
			return n.finish(job)
		})
		for owner := range int64(50) {
			n.put(owner+1, 1, 2, 3, 4, 5, 6, 7, 8)
		}
		n.put(0, 1, 2, 3)
		n.awaitJobs(50 * 8)
	})
}

func TestAJobThatPanicsIsTriedAgainAndStopsNoOther(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, options database.Options) {
		clock := &servertest.Clock{}
		options.Clock = clock.Now
		var failed atomic.Bool
		n := startNode(t, options, 1, func(n node, job *outbox.Job) error {
			if job.Subject == 1 && !failed.Swap(true) {
				panic("a bug")
			}
			return n.finish(job)
		})
		n.put(1, 1, 2)
		n.awaitJobs(1)
		clock.Advance(time.Minute)
		n.awaitJobs(0)
	})
}

func TestAJobQueuedAgainFencesTheOneRunning(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, options database.Options) {
		var runs atomic.Int64
		n := startNode(t, options, 1, func(n node, job *outbox.Job) error {
			if runs.Add(1) > 1 {
				return n.finish(job)
			}
			n.put(1, 1)
			err := n.finish(job)
			if !errors.Is(err, outbox.ErrFenced) {
				t.Errorf("the stale run got %v", err)
			}
			return err
		})
		n.put(1, 1)
		n.awaitJobs(0)
		if runs.Load() != 2 {
			t.Errorf("%d runs", runs.Load())
		}
	})
}

func TestAStuckServersWorkMovesOnAndItCannotOverwriteIt(t *testing.T) {
	t.Parallel()
	options := dbtest.Postgres(t)
	started, moved, stale := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	save := func(n node, job *outbox.Job, progress string) error {
		return n.Write(context.Background(), func(tx *database.Tx) error { return job.Save(tx, progress, time.Hour) })
	}
	stuck := startNode(t, options, 1, func(n node, job *outbox.Job) error {
		close(started)
		<-moved
		stale <- save(n, job, "stale")
		return nil
	})
	stuck.put(1, 1)
	<-started

	// To a server 20 s further on, the lease has not been renewed.
	options.Clock = func() time.Time { return time.Now().Add(20 * time.Second) }
	startNode(t, options, 1, func(n node, job *outbox.Job) error {
		defer close(moved)
		return save(n, job, "newer")
	})
	err := <-stale
	if progress, _ := database.Value[string](stuck.Read(t.Context()), `SELECT progress FROM outbox`); !errors.Is(err, outbox.ErrFenced) || progress != "newer" {
		t.Errorf("error %v, progress %q", err, progress)
	}
}
