package database

import (
	"context"
	"errors"
	"hash/fnv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/semaphore"
)

const (
	// A transaction that ends with one of these has lost a race, and runs again.
	deadlockDetected = "40P01"
	checkViolation   = "23514"
	mostRuns         = 5
	// A crowd has one transaction at work and the next ones ready behind it.
	crowdConns = 3
	crowds     = 1024
)

func (p *postgres) write(ctx context.Context, hint Hint, run func(session) error) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), postgresTimeout)
	defer cancel()
	if hint.Crowd != "" {
		stored, _ := p.crowds.LoadOrStore(hashOf(hint.Crowd)%crowds, semaphore.NewWeighted(crowdConns))
		crowd := stored.(*semaphore.Weighted)
		if err := crowd.Acquire(ctx, 1); err != nil {
			return err
		}
		defer crowd.Release(1)
	}
	for range mostRuns {
		// The pool drops a connection that comes back inside a transaction.
		err = p.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
			return (&pipeline{ctx: ctx, conn: conn.Conn()}).transact(run)
		})
		var failure *pgconn.PgError
		if !errors.As(err, &failure) || failure.Code != deadlockDetected && failure.Code != checkViolation {
			break
		}
	}
	return err
}

// pipeline is a PostgreSQL transaction that holds back statements until a
// result is needed and sends them together, so that row locks last for few round trips.
type pipeline struct {
	ctx   context.Context
	conn  *pgx.Conn
	batch *pgx.Batch
	err   error
}

func (p *pipeline) transact(run func(session) error) error {
	p.batch = &pgx.Batch{}
	p.Exec("BEGIN")
	err := run(p)
	if err == nil {
		p.Exec("COMMIT")
		err = p.flush()
	}
	if err != nil {
		_, _ = p.conn.Exec(p.ctx, "ROLLBACK")
	}
	return err
}

func (p *pipeline) flush() error {
	if p.err == nil {
		p.err = p.conn.SendBatch(p.ctx, p.batch).Close()
	}
	p.batch = &pgx.Batch{}
	return p.err
}

func (p *pipeline) Exec(statement string, args ...any) {
	p.batch.Queue(forPostgres(statement), args...)
}

func (p *pipeline) Query(statement string, args []any, each func(Row) error) error {
	p.batch.Queue(forPostgres(statement), args...).Query(func(result pgx.Rows) error {
		return eachRow(result, each)
	})
	return p.flush()
}

func (p *pipeline) Change(statement string, args ...any) (int64, error) {
	var changed int64
	p.batch.Queue(forPostgres(statement), args...).Exec(func(tag pgconn.CommandTag) error {
		changed = tag.RowsAffected()
		return nil
	})
	err := p.flush()
	return changed, err
}

func (p *pipeline) Insert(statement string, args ...any) (int64, error) {
	return Value[int64](p, statement+" RETURNING id", args...)
}

func (p *pipeline) Lock(name string) {
	p.Exec("SELECT pg_advisory_xact_lock(?)", int64(hashOf(name)))
}

// hashOf is the same in every process.
func hashOf(name string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name))
	return hash.Sum64()
}
