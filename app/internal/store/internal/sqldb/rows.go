package sqldb

import (
	"context"
	"database/sql"
	"iter"
)

// A Querier is a Reader, a DB or a Tx.
type Querier interface {
	QueryRow(ctx context.Context, query string, args ...any) *sql.Row
	query(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Fields returns where in a T the columns of a query go, as for sql.Row.Scan.
type Fields[T any] func(*T) []any

// Rows yields the rows of a query one at a time. An error comes last.
func Rows[T any](ctx context.Context, q Querier, fields Fields[T], query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		rows, err := q.query(ctx, query, args...)
		if err != nil {
			yield(none, err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			var row T
			if err := rows.Scan(fields(&row)...); !yield(row, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(none, err)
		}
	}
}

// All returns the rows of a query.
func All[T any](ctx context.Context, q Querier, fields Fields[T], query string, args ...any) ([]T, error) {
	var all []T
	for row, err := range Rows(ctx, q, fields, query, args...) {
		if err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, nil
}

// Column returns the rows of a query that selects one column.
func Column[T any](ctx context.Context, q Querier, query string, args ...any) ([]T, error) {
	return All(ctx, q, func(value *T) []any { return []any{value} }, query, args...)
}

// First returns the first row of a query, or the zero T if there is none.
func First[T any](ctx context.Context, q Querier, fields Fields[T], query string, args ...any) (row T, found bool, err error) {
	if err := q.QueryRow(ctx, query, args...).Scan(fields(&row)...); err != nil {
		var none T
		return none, false, Optional(err)
	}
	return row, true, nil
}

// Exists reports whether a query, given from its FROM on, finds something.
// Asking first is cheaper than a write that waits for its turn and then changes nothing.
func Exists(ctx context.Context, q Querier, from string, args ...any) (found bool, err error) {
	err = q.QueryRow(ctx, `SELECT EXISTS (SELECT 1 `+from+`)`, args...).Scan(&found)
	return found, err
}
