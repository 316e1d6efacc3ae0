// Package outbox keeps due work in the database, queued in the transaction that
// causes it, and runs it at least once.
//
// Work is divided into lanes, such as one account's traffic to the SRI. A server
// leases a whole lane, which bounds its concurrency across servers and costs no
// write per job. Each job also carries a fence that changes whenever it is
// written, so a server that lost its lease cannot overwrite its successor's work.
package outbox

import (
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/unavez/unavez/internal/database"
)

// ErrFenced says that the job was changed by someone else since it was read.
// The transaction must be abandoned.
var ErrFenced = errors.New("the job has moved on")

// Lane is a queue whose jobs share a limit of concurrency and delay no other lane.
type Lane struct {
	// Kind selects the Worker.
	Kind string
	// Owner is what the lane belongs to, such as an account.
	Owner int64
}

// String is the lane's name in the database.
func (l Lane) String() string { return l.Kind + ":" + strconv.FormatInt(l.Owner, 10) }

func parseLane(name string) Lane {
	kind, owner, _ := strings.Cut(name, ":")
	id, _ := strconv.ParseInt(owner, 10, 64)
	return Lane{Kind: kind, Owner: id}
}

// Job is work due on one subject. A lane has at most one job for a subject, and
// starts them in the order of their subjects.
type Job struct {
	Lane    Lane
	Subject int64
	// Progress is the worker's own record of how far it has come; "" at first.
	Progress string

	fence int64
	fresh bool
	turn
}

// Put queues a job, due at once. It replaces and fences any earlier job for the subject.
func Put(tx *database.Tx, lane Lane, subject int64) {
	tx.Exec(`INSERT INTO outbox (lane, subject_id, due_at, scheduled_at, fence, progress) VALUES (?, ?, 0, 0, ?, '')
		ON CONFLICT (lane, subject_id) DO UPDATE SET due_at = 0, fence = excluded.fence, progress = ''`,
		lane.String(), subject, rand.Int64())
	tx.Signal(lane)
}

// Cancel removes and fences a subject's job, if it has one.
func Cancel(tx *database.Tx, lane Lane, subject int64) {
	tx.Exec(`DELETE FROM outbox WHERE lane = ? AND subject_id = ?`, lane.String(), subject)
}

// Hurry makes all of a lane's jobs due now.
func Hurry(tx *database.Tx, lane Lane) {
	now := tx.Now()
	tx.Exec(`UPDATE outbox SET due_at = ? WHERE lane = ? AND due_at > ?`, now, lane.String(), now)
}

// Save records progress and how soon the job is due again, or returns ErrFenced.
// The worker may go on after it, and write again.
func (j *Job) Save(tx *database.Tx, progress string, delay time.Duration) error {
	fence, now := rand.Int64(), tx.Now()
	tx.OnCommit(func() { j.fence, j.Progress = fence, progress })
	return fenced(tx.Change(`UPDATE outbox SET progress = ?, due_at = ?, scheduled_at = ?, fence = ?
		WHERE lane = ? AND subject_id = ? AND fence = ?`,
		progress, int64(now.Add(delay)), int64(now), fence, j.Lane.String(), j.Subject, j.fence))
}

// Finish removes the job, or returns ErrFenced.
func (j *Job) Finish(tx *database.Tx) error {
	return fenced(tx.Change(`DELETE FROM outbox WHERE lane = ? AND subject_id = ? AND fence = ?`,
		j.Lane.String(), j.Subject, j.fence))
}

func fenced(changed int64, err error) error {
	if err == nil && changed == 0 {
		return ErrFenced
	}
	return err
}

// turn lets concurrent jobs of a lane pass one point in the order they started.
type turn struct {
	previous <-chan struct{}
	passed   chan struct{}
}

// AwaitTurn returns when the job started before this one has called Pass or ended.
func (t *turn) AwaitTurn() {
	if t.previous != nil {
		<-t.previous
	}
}

// Pass lets the next job take its turn. Call it before any slow step.
func (t *turn) Pass() {
	if t.passed != nil {
		t.AwaitTurn()
		close(t.passed)
		t.passed = nil
	}
}
