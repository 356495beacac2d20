package sqldb

import (
	"context"
	"database/sql"
)

// A Tx is a transaction whose turn it is to write.
type Tx struct {
	// SQL is the transaction as River takes it.
	SQL         *sql.Tx
	afterCommit []func()
}

// Exec runs a statement.
func (tx *Tx) Exec(ctx context.Context, statement string, args ...any) error {
	_, err := tx.SQL.ExecContext(ctx, statement, args...)
	return err
}

// Change runs a statement, and reports whether it added, updated or deleted any row.
func (tx *Tx) Change(ctx context.Context, statement string, args ...any) (changed bool, err error) {
	result, err := tx.SQL.ExecContext(ctx, statement, args...)
	if err != nil {
		return false, err
	}
	count, err := result.RowsAffected()
	return count > 0, err
}

// QueryRow runs a query, which may also write.
func (tx *Tx) QueryRow(ctx context.Context, query string, args ...any) *sql.Row {
	return tx.SQL.QueryRowContext(ctx, query, args...)
}

func (tx *Tx) query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return tx.SQL.QueryContext(ctx, query, args...)
}

// AfterCommit has a function called once the transaction has committed, and never if it is rolled back.
func (tx *Tx) AfterCommit(then func()) { tx.afterCommit = append(tx.afterCommit, then) }
