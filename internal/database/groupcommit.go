package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	driver "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	// A commit has room for half of the transactions that were under way at the last one,
	// within these bounds. The clients of one half then read their answers and send
	// again while the other half is written, and the writer does not stand idle.
	leastRoom, mostRoom = 16, 64
	// patience is how long a patient transaction waits for each further one, up to leastRoom.
	patience = time.Millisecond
	// busyWait is how long another process, such as an admin command, may hold the file.
	busyWait = 10 * time.Second
)

// groupCommitter runs all of a process's SQLite transactions, one after another.
// Those that are waiting share a commit, and its fsync; a lone transaction waits
// for nobody, unless it is patient.
type groupCommitter struct {
	conn     *sqliteConn
	queue    chan *pendingWrite
	stopping chan struct{}
	stopped  chan struct{}
	underWay atomic.Int64
}

type pendingWrite struct {
	run              func(session) error
	patient, dropped bool
	err              error
	done             chan struct{}
}

func startGroupCommitter(conn *sqliteConn) *groupCommitter {
	g := &groupCommitter{
		conn:     conn,
		queue:    make(chan *pendingWrite),
		stopping: make(chan struct{}),
		stopped:  make(chan struct{}),
	}
	go g.loop()
	return g
}

func (g *groupCommitter) submit(ctx context.Context, patient bool, run func(session) error) error {
	write := &pendingWrite{run: run, patient: patient, done: make(chan struct{})}
	g.underWay.Add(1)
	defer g.underWay.Add(-1)
	select {
	case g.queue <- write:
		<-write.done
		return write.err
	case <-ctx.Done():
		return ctx.Err()
	case <-g.stopping:
		return sql.ErrConnDone
	}
}

func (g *groupCommitter) stop() error {
	close(g.stopping)
	<-g.stopped
	return g.conn.close()
}

func (g *groupCommitter) loop() {
	defer close(g.stopped)
	for room := leastRoom; ; {
		select {
		case first := <-g.queue:
			batch := g.commit(g.awaitCompany(first), room)
			room = min(max(leastRoom, int(g.underWay.Load())/2), mostRoom)
			// Even a refusal waits for the commit: it may rest on what a neighbour wrote.
			for _, write := range batch {
				close(write.done)
			}
		case <-g.stopping:
			return
		}
	}
}

// awaitCompany holds back patient transactions for as long as others keep coming.
func (g *groupCommitter) awaitCompany(first *pendingWrite) []*pendingWrite {
	batch := []*pendingWrite{first}
	for batch[len(batch)-1].patient && len(batch) < leastRoom {
		select {
		case write := <-g.queue:
			batch = append(batch, write)
		case <-time.After(patience):
			return batch
		}
	}
	return batch
}

// commit runs the batch, and those that arrive while there is room, as one SQLite
// transaction, and returns them all. A member that fails after writing is dropped
// and the rest run again. That is rare, as refusals come before writes, and so
// cheaper than a savepoint for every member.
func (g *groupCommitter) commit(batch []*pendingWrite, room int) []*pendingWrite {
	var err error
	for clean := false; !clean && err == nil; {
		if err = g.begin(); err != nil {
			break
		}
		if batch, clean = g.runAll(batch, room); clean {
			if _, err = g.conn.exec("COMMIT", nil); err == nil {
				return batch
			}
		}
		// This fails only if SQLite has rolled back by itself, as on a full disk.
		_, _ = g.conn.exec("ROLLBACK", nil)
	}
	for _, write := range batch {
		write.err = fmt.Errorf("commit: %w", err)
	}
	return batch
}

// runAll stops at the first member that spoils the transaction.
func (g *groupCommitter) runAll(batch []*pendingWrite, room int) (all []*pendingWrite, clean bool) {
	for i := 0; i < max(len(batch), room); i++ {
		if i == len(batch) {
			select {
			case write := <-g.queue:
				batch = append(batch, write)
			default:
				return batch, true
			}
		}
		if write := batch[i]; !write.dropped && g.spoils(write) {
			write.dropped = true
			return batch, false
		}
	}
	return batch, true
}

// begin polls more often than SQLite's own wait would, to slip in between the
// commits of a busy server.
func (g *groupCommitter) begin() error {
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		_, err := g.conn.exec("BEGIN IMMEDIATE", nil)
		var failure *driver.Error
		if !errors.As(err, &failure) || failure.Code()&0xff != sqlite3.SQLITE_BUSY || time.Since(start) > busyWait {
			return err
		}
	}
}

// spoils runs one member and reports whether the transaction must be undone.
func (g *groupCommitter) spoils(write *pendingWrite) (spoiled bool) {
	defer func() {
		if cause := recover(); cause != nil {
			write.err, spoiled = fmt.Errorf("panic in a transaction: %v\n%s", cause, debug.Stack()), true
		}
	}()
	s := &sqliteSession{conn: g.conn}
	write.err = write.run(s)
	if s.err != nil {
		write.err = s.err
		return true
	}
	return write.err != nil && s.wrote
}

// sqliteSession runs nothing after its first failure, since SQLite may by then
// have left the transaction and would commit each statement alone.
type sqliteSession struct {
	conn  *sqliteConn
	wrote bool
	err   error
}

func (s *sqliteSession) Query(statement string, args []any, each func(Row) error) error {
	if s.err == nil {
		s.err = s.conn.Query(statement, args, each)
	}
	return s.err
}

func (s *sqliteSession) exec(statement string, args []any, read func(sql.Result) (int64, error)) (int64, error) {
	if s.err != nil {
		return 0, s.err
	}
	var result sql.Result
	if result, s.err = s.conn.exec(statement, args); s.err != nil {
		return 0, s.err
	}
	if changed, err := result.RowsAffected(); err != nil || changed > 0 {
		s.wrote = true
	}
	return read(result)
}

func (s *sqliteSession) Exec(statement string, args ...any) {
	_, _ = s.Change(statement, args...) // kept in s.err
}

func (s *sqliteSession) Change(statement string, args ...any) (int64, error) {
	return s.exec(statement, args, sql.Result.RowsAffected)
}

func (s *sqliteSession) Insert(statement string, args ...any) (int64, error) {
	return s.exec(statement, args, sql.Result.LastInsertId)
}

func (s *sqliteSession) Lock(string) {}
