// Package database gives SQLite and PostgreSQL one face: durable transactions,
// reads, migrations and a clock. It knows nothing of comprobantes.
//
// Statements are written once, in the SQL that the two share: see dialect.go.
package database

import (
	"context"
	"time"
)

// Options say where the data lives.
type Options struct {
	// Dir is the folder of the SQLite file. It is used when URL is empty.
	Dir string
	// URL is a PostgreSQL connection string.
	URL string
	// Clock replaces the real clock, for tests.
	Clock func() time.Time
}

// DB is an open, migrated database. It is safe for concurrent use.
type DB struct {
	engine engine
	clock  func() time.Time

	listeners []func(topic any)
}

// engine is what differs between SQLite and PostgreSQL.
type engine interface {
	write(ctx context.Context, hint Hint, run func(session) error) error
	query(ctx context.Context, statement string, args []any, each func(Row) error) error
	snapshot(ctx context.Context, read func(Querier) error) error
	now() time.Time
	close() error
}

// Open opens the database and brings its schema up to date.
func Open(ctx context.Context, options Options) (*DB, error) {
	db := &DB{clock: options.Clock}
	var err error
	if options.URL != "" {
		db.engine, err = openPostgres(ctx, options.URL)
	} else {
		db.engine, err = openSQLite(ctx, options.Dir)
	}
	if err != nil {
		return nil, err
	}
	if db.clock == nil {
		db.clock = db.engine.now
	}
	return db, nil
}

// Close ends all connections, after the transactions under way.
func (db *DB) Close() error { return db.engine.close() }

// Shared reports whether several servers may be using the database.
func (db *DB) Shared() bool {
	_, shared := db.engine.(*postgres)
	return shared
}

// Now is the time by which keys and leases expire. On PostgreSQL it is the
// database's, so that servers agree whatever their own clocks say.
func (db *DB) Now() Time { return At(db.clock()) }

// Write runs a transaction and returns once it is durable. If run returns an
// error, nothing it wrote is kept. Any other error leaves the outcome unknown.
//
// Run may be called again, when a neighbour in its commit fails or it loses a
// race: it must start afresh each time, and must not wait on the network.
func (db *DB) Write(ctx context.Context, run func(*Tx) error) error {
	return db.WriteAs(ctx, Hint{}, run)
}

// Hint says how to schedule a transaction. It changes neither its result nor its durability.
type Hint struct {
	// Patient is background work, which may wait a few milliseconds to share a commit.
	Patient bool
	// Crowd, unless empty, is the same for transactions that will want the same
	// rows. Few of them get a connection at once: the rest would only wait on it.
	Crowd string
}

// WriteAs is Write with a hint.
func (db *DB) WriteAs(ctx context.Context, hint Hint, run func(*Tx) error) error {
	var tx *Tx
	err := db.engine.write(ctx, hint, func(s session) error {
		tx = &Tx{session: s, db: db}
		return run(tx)
	})
	if err != nil {
		return err
	}
	for _, hook := range tx.committed {
		hook()
	}
	return nil
}

// WriteInSteps does a long chore as many small transactions, with a pause after
// each so that requests go on, until step reports that there is no more to do.
func (db *DB) WriteInSteps(ctx context.Context, step func(*Tx) (more bool, err error)) error {
	for ; ; time.Sleep(20 * time.Millisecond) {
		var more bool
		err := db.Write(ctx, func(tx *Tx) (err error) {
			more, err = step(tx)
			return err
		})
		if err != nil || !more {
			return err
		}
	}
}

// Listen has listener called with each topic that a transaction of this process
// signals. It must be quick, and be added before the transactions start. A
// signal only saves waiting for the next poll: other processes send none.
func (db *DB) Listen(listener func(topic any)) { db.listeners = append(db.listeners, listener) }

// Read returns a Querier whose every statement sees all that was committed before it.
func (db *DB) Read(ctx context.Context) Querier {
	return querierFunc(func(statement string, args []any, each func(Row) error) error {
		return db.engine.query(ctx, statement, args, each)
	})
}

// Snapshot lets read see one unchanging state for as long as it takes, while writers go on.
func (db *DB) Snapshot(ctx context.Context, read func(Querier) error) error {
	return db.engine.snapshot(ctx, read)
}

// Ping reports whether the database answers.
func (db *DB) Ping(ctx context.Context) error {
	_, err := Value[int64](db.Read(ctx), `SELECT count(*) FROM settings`)
	return err
}

// session is one transaction as an engine runs it.
type session interface {
	Querier
	// Exec runs a statement whose result is not needed. It may be sent later,
	// with the next one that has a result; its failure fails the transaction.
	Exec(statement string, args ...any)
	// Change runs a statement and returns how many rows it changed.
	Change(statement string, args ...any) (int64, error)
	// Insert adds a row and returns its generated id.
	Insert(statement string, args ...any) (int64, error)
	// Lock waits for other transactions that locked the same name to end.
	// It serves for a row that may not exist yet.
	Lock(name string)
}

// Tx is a write transaction.
type Tx struct {
	session
	db        *DB
	committed []func()
}

// OnCommit has hook called once the transaction is durable.
func (tx *Tx) OnCommit(hook func()) { tx.committed = append(tx.committed, hook) }

// Signal tells the listeners of a topic once the transaction is durable.
func (tx *Tx) Signal(topic any) {
	tx.OnCommit(func() {
		for _, listener := range tx.db.listeners {
			listener(topic)
		}
	})
}

// Now is the database's current time.
func (tx *Tx) Now() Time { return tx.db.Now() }
