package database

import "errors"

// ErrNotFound is returned by One and Value when there is no row.
var ErrNotFound = errors.New("not found")

// Row is the current row of a result.
type Row interface {
	Scan(dest ...any) error
}

// Querier runs SELECT statements.
type Querier interface {
	// Query calls each for every row. Each must not use the database.
	Query(statement string, args []any, each func(Row) error) error
}

type querierFunc func(statement string, args []any, each func(Row) error) error

func (f querierFunc) Query(statement string, args []any, each func(Row) error) error {
	return f(statement, args, each)
}

// All reads every row into a T. Fields returns pointers to T's fields in the
// order of the statement's columns.
func All[T any](q Querier, fields func(*T) []any, statement string, args ...any) ([]T, error) {
	var all []T
	err := q.Query(statement, args, func(row Row) error {
		var zero T
		all = append(all, zero)
		return row.Scan(fields(&all[len(all)-1])...)
	})
	return all, err
}

// One is All for a statement that finds at most one row.
func One[T any](q Querier, fields func(*T) []any, statement string, args ...any) (*T, error) {
	all, err := All(q, fields, statement, args...)
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, ErrNotFound
	}
	return &all[0], nil
}

// Values is All for a single column.
func Values[T any](q Querier, statement string, args ...any) ([]T, error) {
	return All(q, itself[T], statement, args...)
}

// Value is One for a single column.
func Value[T any](q Querier, statement string, args ...any) (T, error) {
	value, err := One(q, itself[T], statement, args...)
	if err != nil {
		var zero T
		return zero, err
	}
	return *value, nil
}

// Optional turns ErrNotFound into a nil result.
func Optional[T any](value *T, err error) (*T, error) {
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return value, err
}

func itself[T any](value *T) []any { return []any{value} }

// rows is what the two drivers' results have in common.
type rows interface {
	Row
	Next() bool
	Err() error
}

func eachRow(result rows, each func(Row) error) error {
	for result.Next() {
		if err := each(result); err != nil {
			return err
		}
	}
	return result.Err()
}
