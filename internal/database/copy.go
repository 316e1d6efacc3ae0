package database

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Copy moves every table of a SQLite store, with its ids, into an empty
// PostgreSQL one, all or nothing, and returns how many rows there were.
//
// Nobody can write to the source meanwhile. Retire changes the source after it has
// been read, and is durable before the target shows a row: whenever Copy is
// interrupted, the two are never both in use as they were.
func Copy(ctx context.Context, from, to *DB, retire func(*Tx) error) (rows int64, err error) {
	target, ok := to.engine.(*postgres)
	if !ok || from.Shared() {
		return 0, errors.New("a copy goes from SQLite to PostgreSQL")
	}
	tables, err := listTables(from.Read(ctx))
	if err != nil {
		return 0, err
	}
	err = pgx.BeginFunc(ctx, target.pool, func(into pgx.Tx) error {
		if err := claimEmpty(ctx, into, tables); err != nil {
			return err
		}
		return from.Write(ctx, func(source *Tx) error {
			for _, t := range tables {
				// Read apart from the transaction, which would report a failure of the target as its own.
				copied, err := t.copy(ctx, from.Read(ctx), into)
				if err != nil {
					return fmt.Errorf("copy the table %s: %w", t.name, err)
				}
				rows += copied
			}
			return retire(source)
		})
	})
	return rows, err
}

type table struct {
	name    string
	columns []column
}

type column struct {
	name    string
	boolean bool
}

func quoted(name string) string { return pgx.Identifier{name}.Sanitize() }

// listTables puts each table after those that it refers to. The migrator's own
// is left out, since the target has been migrated too.
func listTables(q Querier) ([]table, error) {
	var (
		tables []table
		seen   = map[string]bool{}
		add    func(query string, args ...any) error
	)
	add = func(query string, args ...any) error {
		names, err := Values[string](q, query, args...)
		for _, name := range names {
			if seen[name] {
				continue
			}
			seen[name] = true
			columns, err := All(q, func(c *column) []any { return []any{&c.name, &c.boolean} },
				`SELECT name, type = 'BOOLEAN' FROM pragma_table_info(?)`, name)
			if err := errors.Join(err, add(`SELECT "table" FROM pragma_foreign_key_list(?)`, name)); err != nil {
				return err
			}
			tables = append(tables, table{name, columns})
		}
		return err
	}
	err := add(`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name <> 'schema_versions' ORDER BY name`)
	return tables, err
}

// claimEmpty keeps others out of the target until the transaction ends, and refuses one that holds anything.
func claimEmpty(ctx context.Context, into pgx.Tx, tables []table) error {
	if _, err := into.Exec(ctx, "SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL statement_timeout = 0"); err != nil {
		return err
	}
	for _, t := range tables {
		if _, err := into.Exec(ctx, "LOCK TABLE "+quoted(t.name)); err != nil {
			return err
		}
		var used bool
		if err := into.QueryRow(ctx, "SELECT EXISTS (SELECT FROM "+quoted(t.name)+")").Scan(&used); err != nil {
			return err
		}
		if used {
			return fmt.Errorf("the PostgreSQL database is not empty (its table %s has rows); create a new one, and run nothing on it before the copy", t.name)
		}
	}
	return nil
}

func (t table) copy(ctx context.Context, source Querier, into pgx.Tx) (int64, error) {
	var names []string
	for _, c := range t.columns {
		names = append(names, c.name)
	}
	next, stop := iter.Pull2(t.rows(source))
	defer stop()
	copied, err := into.CopyFrom(ctx, pgx.Identifier{t.name}, names, pgx.CopyFromFunc(func() ([]any, error) {
		values, err, _ := next()
		return values, err
	}))
	if err == nil && slices.Contains(names, "id") {
		// setval does nothing where there is no sequence or no row.
		_, err = into.Exec(ctx, "SELECT setval(pg_get_serial_sequence($1, 'id'), max(id)) FROM "+quoted(t.name), quoted(t.name))
	}
	if err == nil {
		// Without statistics, the first queries on a large store would scan it.
		_, err = into.Exec(ctx, "ANALYZE "+quoted(t.name))
	}
	return copied, err
}

var errAbandoned = errors.New("the copy was abandoned")

// rows yields the table's rows as PostgreSQL wants them, each valid until the next.
func (t table) rows(q Querier) iter.Seq2[[]any, error] {
	values, fields, names := make([]any, len(t.columns)), make([]any, len(t.columns)), make([]string, len(t.columns))
	for i, c := range t.columns {
		fields[i], names[i] = &values[i], quoted(c.name)
	}
	return func(yield func([]any, error) bool) {
		wanted := true
		err := q.Query("SELECT "+strings.Join(names, ", ")+" FROM "+quoted(t.name), nil, func(row Row) error {
			if err := row.Scan(fields...); err != nil {
				return err
			}
			for i, c := range t.columns {
				if number, ok := values[i].(int64); ok && c.boolean {
					values[i] = number != 0
				}
			}
			if wanted = yield(values, nil); !wanted {
				return errAbandoned
			}
			return nil
		})
		if err != nil && wanted {
			yield(nil, err)
		}
	}
}
