package sqldb

import (
	"context"
	"database/sql/driver"
	"errors"
)

// keptStatements is more than the store has, but for the few whose text varies.
const keptStatements = 200

// A keepingConnector makes SQLite connections that reuse their statements, as PostgreSQL's driver does of itself.
// Preparing each anew takes half of the store's processor time.
type keepingConnector struct{ driver.Connector }

// Connect implements driver.Connector.
func (c keepingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &keepingConn{conn.(sqliteConn), map[string]sqliteStatement{}}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.SessionResetter
	driver.Validator
}

type sqliteStatement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

type keepingConn struct {
	sqliteConn
	// idle has, by their text, the statements that are not in use. database/sql makes one call at a time.
	idle map[string]sqliteStatement
}

// borrow returns a statement, and a function that takes it back with the outcome of its use. One that failed is not kept.
func (c *keepingConn) borrow(ctx context.Context, query string) (sqliteStatement, func(error) error, error) {
	statement, kept := c.idle[query]
	delete(c.idle, query)
	if !kept {
		prepared, err := c.PrepareContext(ctx, query)
		if err != nil {
			return nil, nil, err
		}
		statement = prepared.(sqliteStatement)
	}
	return statement, func(outcome error) error {
		if outcome != nil || c.idle[query] != nil {
			statement.Close() // it can only repeat the outcome
			return outcome
		}
		if len(c.idle) == keptStatements {
			outcome = c.closeIdle()
		}
		c.idle[query] = statement
		return outcome
	}, nil
}

func (c *keepingConn) closeIdle() (err error) {
	for _, statement := range c.idle {
		err = errors.Join(err, statement.Close())
	}
	clear(c.idle)
	return err
}

// ExecContext implements driver.ExecerContext.
func (c *keepingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	statement, giveBack, err := c.borrow(ctx, query)
	if err != nil {
		return nil, err
	}
	result, err := statement.ExecContext(ctx, args)
	return result, giveBack(err)
}

// QueryContext implements driver.QueryerContext.
func (c *keepingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	statement, giveBack, err := c.borrow(ctx, query)
	if err != nil {
		return nil, err
	}
	rows, err := statement.QueryContext(ctx, args)
	if err != nil {
		return nil, giveBack(err)
	}
	return borrowedRows{rows, giveBack}, nil
}

// Close implements driver.Conn.
func (c *keepingConn) Close() error { return errors.Join(c.closeIdle(), c.sqliteConn.Close()) }

type borrowedRows struct {
	driver.Rows
	giveBack func(error) error
}

// Close implements driver.Rows.
func (r borrowedRows) Close() error { return r.giveBack(r.Rows.Close()) }
