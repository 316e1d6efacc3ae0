package database

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

const (
	// postgresTimeout ends a read or a transaction on a database that has gone silent.
	postgresTimeout = 10 * time.Second
	postgresConns   = 16
)

// A frozen server must not keep a series locked: PostgreSQL ends its open
// transaction, and those queued behind it give up soon after. A commit must be
// durable even where the database's default says otherwise. Compiling
// statements costs far more than any of ours takes to run.
const postgresSetup = `SET idle_in_transaction_session_timeout = '3s'; SET lock_timeout = '4s';
	SET default_transaction_isolation = 'read committed'; SET jit = off;
	SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`

type postgres struct {
	pool      *pgxpool.Pool
	clock     atomic.Pointer[clockReading]
	stopClock context.CancelFunc
	crowds    sync.Map // semaphores, by the hash of a Hint.Crowd
}

// clockReading pairs the database's time with this process's monotonic clock,
// which no change of the machine's date moves.
type clockReading struct{ database, local time.Time }

func openPostgres(ctx context.Context, url string) (*postgres, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The driver's message may quote the password.
		return nil, errors.New("the database address is not valid; it looks like postgres://user:password@host:5432/name")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = postgresConns
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 3 * time.Second
	}
	if err := migratePostgres(ctx, *config.ConnConfig); err != nil {
		return nil, fmt.Errorf("open PostgreSQL: %w", err)
	}
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, postgresSetup)
		return err
	}
	p := &postgres{}
	if p.pool, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config); err != nil {
		return nil, err
	}
	if err := p.readClock(ctx); err != nil {
		p.pool.Close()
		return nil, fmt.Errorf("read PostgreSQL's clock: %w", err)
	}
	ctx, p.stopClock = context.WithCancel(context.WithoutCancel(ctx))
	go p.followClock(ctx)
	return p, nil
}

func migratePostgres(ctx context.Context, config pgx.ConnConfig) error {
	db := stdlib.OpenDB(config)
	defer db.Close()
	// Servers that start together take turns. The lock is ours rather than the
	// migrator's, which creates its own table before it locks.
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, "SELECT pg_advisory_lock($1)", lock.DefaultLockID); err != nil {
		return err
	}
	return migrate(ctx, db, goose.DialectPostgres)
}

func (p *postgres) readClock(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, postgresTimeout)
	defer cancel()
	return p.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		asked := time.Now()
		var now time.Time
		if err := conn.QueryRow(ctx, "SELECT clock_timestamp()").Scan(&now); err != nil {
			return err
		}
		// A slow answer is an old one, and would set the clock back.
		if trip := time.Since(asked); trip < 100*time.Millisecond || p.clock.Load() == nil {
			p.clock.Store(&clockReading{database: now, local: asked.Add(trip / 2)})
		}
		return nil
	})
}

func (p *postgres) followClock(ctx context.Context) {
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ticks:
			_ = p.readClock(ctx) // while the database is down, the last reading runs on
		case <-ctx.Done():
			return
		}
	}
}

func (p *postgres) now() time.Time {
	reading := p.clock.Load()
	return reading.database.Add(time.Since(reading.local))
}

func (p *postgres) query(ctx context.Context, statement string, args []any, each func(Row) error) error {
	// Cancelling a statement costs its connection, so a caller who leaves does not cancel it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), postgresTimeout)
	defer cancel()
	result, err := p.pool.Query(ctx, forPostgres(statement), args...)
	return readRows(result, err, each)
}

func (p *postgres) snapshot(ctx context.Context, read func(Querier) error) error {
	options := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	return pgx.BeginTxFunc(ctx, p.pool, options, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SET LOCAL idle_in_transaction_session_timeout = 0"); err != nil {
			return err
		}
		return read(querierFunc(func(statement string, args []any, each func(Row) error) error {
			result, err := tx.Query(ctx, forPostgres(statement), args...)
			return readRows(result, err, each)
		}))
	})
}

func readRows(result pgx.Rows, err error, each func(Row) error) error {
	if err != nil {
		return err
	}
	defer result.Close()
	return eachRow(result, each)
}

func (p *postgres) close() error {
	p.stopClock()
	p.pool.Close()
	return nil
}
