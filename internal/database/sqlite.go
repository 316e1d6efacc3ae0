package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	driver "modernc.org/sqlite"
)

// SQLiteFile is the name of the database inside its folder.
const SQLiteFile = "unavez.db"

const (
	sqliteReaders = 4
	// Every copyEvery transactions, a reader copies the log into the database while the
	// writer goes on. The writer's own checkpoint, which stalls it, then has little left.
	copyEvery = 256
)

// sqlite has one writing connection and a pool of readers.
type sqlite struct {
	pool    *sql.DB
	writer  *groupCommitter
	readers chan *sqliteConn
	writes  atomic.Int64
}

func openSQLite(ctx context.Context, dir string) (*sqlite, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("make the data folder: %w", err)
	}
	// A command may start together with the server; only one may create or migrate.
	migrating := flock.New(filepath.Join(dir, "migrate.lock"))
	if err := migrating.Lock(); err != nil {
		return nil, fmt.Errorf("lock the data folder: %w", err)
	}
	defer migrating.Close()

	path := filepath.Join(dir, SQLiteFile)
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		// SQLite would make it readable by all, and gives its journal the same mode.
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return nil, err
		}
	}
	// As durable as fsync, without waiting for the file's timestamps. macOS and Windows lack it, and keep their own.
	_, _ = driver.Fdatasync(true)
	pool, err := sql.Open("sqlite", "file:"+url.PathEscape(path)+"?"+url.Values{"_pragma": {
		"busy_timeout(5000)", "foreign_keys(ON)", "temp_store(MEMORY)",
		// An issued number must survive a power cut. fullfsync is for macOS, whose fsync does not flush the disk.
		"synchronous(FULL)", "fullfsync(ON)",
	}}.Encode())
	if err != nil {
		return nil, err
	}
	s := &sqlite{pool: pool, readers: make(chan *sqliteConn, sqliteReaders)}
	if err := s.start(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), pool.Close())
	}
	return s, nil
}

func (s *sqlite) start(ctx context.Context) error {
	if _, err := s.pool.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	if err := migrate(ctx, s.pool, goose.DialectSQLite3); err != nil {
		return err
	}
	for range sqliteReaders {
		reader, err := s.connect(ctx, "PRAGMA cache_size = -256") // every commit empties it
		if err != nil {
			return err
		}
		s.readers <- reader
	}
	// The checkpoint syncs what a killed process wrote last, before any of it is shown as stored.
	writer, err := s.connect(ctx, `PRAGMA busy_timeout = 1; PRAGMA cache_size = -4096;
		PRAGMA wal_autocheckpoint = 16000; PRAGMA journal_size_limit = 67108864; PRAGMA wal_checkpoint`)
	if err != nil {
		return err
	}
	s.writer = startGroupCommitter(writer)
	return nil
}

func (s *sqlite) connect(ctx context.Context, setup string) (*sqliteConn, error) {
	conn, err := s.pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := conn.ExecContext(ctx, setup); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return &sqliteConn{conn: conn, prepared: map[string]*sql.Stmt{}}, nil
}

func (s *sqlite) write(ctx context.Context, hint Hint, run func(session) error) error {
	if s.writes.Add(1)%copyEvery == 0 {
		go s.copyLog(context.WithoutCancel(ctx))
	}
	return s.writer.submit(ctx, hint.Patient, run)
}

func (s *sqlite) copyLog(ctx context.Context) {
	_ = s.query(ctx, "PRAGMA wal_checkpoint(PASSIVE)", nil, func(Row) error { return nil }) // failing that, the writer does it all
}

func (s *sqlite) query(ctx context.Context, statement string, args []any, each func(Row) error) error {
	select {
	case reader, open := <-s.readers:
		if !open {
			return sql.ErrConnDone
		}
		defer func() { s.readers <- reader }()
		return reader.Query(statement, args, each)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// snapshot uses a connection of its own, since it may be held for minutes.
func (s *sqlite) snapshot(ctx context.Context, read func(Querier) error) error {
	reader, err := s.connect(ctx, "PRAGMA temp_store = FILE; BEGIN")
	if err != nil {
		return err
	}
	err = read(querierFunc(func(statement string, args []any, each func(Row) error) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return reader.Query(statement, args, each)
	}))
	_, rollbackErr := reader.exec("ROLLBACK", nil)
	return errors.Join(err, rollbackErr, reader.close())
}

func (s *sqlite) now() time.Time { return wallClock() }

func (s *sqlite) close() error {
	err := s.writer.stop()
	for range sqliteReaders {
		err = errors.Join(err, (<-s.readers).close())
	}
	close(s.readers)
	return errors.Join(err, s.pool.Close())
}

// sqliteConn is a connection that prepares each statement once. Its statements
// take no context: the driver would start a goroutine for each, and all are short.
type sqliteConn struct {
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
}

func (c *sqliteConn) prepare(statement string) (*sql.Stmt, error) {
	if stmt, ok := c.prepared[statement]; ok {
		return stmt, nil
	}
	stmt, err := c.conn.PrepareContext(context.Background(), forSQLite(statement))
	if err != nil {
		return nil, err
	}
	c.prepared[statement] = stmt
	return stmt, nil
}

func (c *sqliteConn) exec(statement string, args []any) (sql.Result, error) {
	stmt, err := c.prepare(statement)
	if err != nil {
		return nil, err
	}
	return stmt.Exec(args...)
}

func (c *sqliteConn) Query(statement string, args []any, each func(Row) error) error {
	stmt, err := c.prepare(statement)
	if err != nil {
		return err
	}
	result, err := stmt.Query(args...)
	if err != nil {
		return err
	}
	defer result.Close()
	return eachRow(result, each)
}

func (c *sqliteConn) close() error {
	var err error
	for _, stmt := range c.prepared {
		err = errors.Join(err, stmt.Close())
	}
	return errors.Join(err, c.conn.Close())
}

// LockFolder claims a SQLite folder for one process until release is called or
// the process ends. A lone server can take all unfinished work as its own at once.
func LockFolder(dir string) (release func() error, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("make the data folder: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "server.lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock the data folder: %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("another unavez server is using %s; stop it first, or use PostgreSQL to run several", dir)
	}
	return lock.Close, nil
}
