package sqldb

import (
	"context"
	"errors"
	"time"
)

var errNoAnswer = errors.New("the database did not answer in time")

// everyRepo is the scope of a write that may touch any row.
const everyRepo = 0

// Transact runs do in one transaction, while no other writes anything, on any replica.
// So what do reads stays true, and sequence numbers rise in the order of commits.
// do must use only tx: there may be no second connection.
func (db *DB) Transact(ctx context.Context, do func(tx *Tx) error) error {
	return db.TransactIn(ctx, everyRepo, do)
}

// TransactIn is Transact for the rows of one repository. Those of others may be written meanwhile,
// which makes it the one to use for whatever happens with each delivery or job.
func (db *DB) TransactIn(ctx context.Context, repo int64, do func(tx *Tx) error) error {
	var tx Tx
	if err := db.write(ctx, repo, &tx, do); err != nil {
		return err
	}
	for _, then := range tx.afterCommit {
		then()
	}
	return nil
}

// Exec runs one statement as Transact would.
func (db *DB) Exec(ctx context.Context, statement string, args ...any) error {
	return db.ExecIn(ctx, everyRepo, statement, args...)
}

// ExecIn runs one statement as TransactIn would.
func (db *DB) ExecIn(ctx context.Context, repo int64, statement string, args ...any) error {
	return db.TransactIn(ctx, repo, func(tx *Tx) error { return tx.Exec(ctx, statement, args...) })
}

// write waits for its turn, begins tx, and commits it unless do fails.
func (db *DB) write(ctx context.Context, repo int64, tx *Tx, do func(tx *Tx) error) error {
	// A deadline would bind the whole transaction, and only the wait for its turn is to be bounded.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	waiting := time.AfterFunc(AnswerTimeout, func() { cancel(errNoAnswer) })
	defer waiting.Stop()
	done, err := db.precedence.await(ctx, repo)
	if err != nil {
		return err
	}
	defer done()
	tx.SQL, err = db.writers.BeginTx(ctx, nil)
	if err == nil {
		defer tx.SQL.Rollback() //nolint:errcheck // it follows a commit, or an error that is the cause
		err = db.peers.admit(ctx, tx.SQL, repo)
	}
	waiting.Stop()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return err
	}
	if err := do(tx); err != nil {
		return err
	}
	return tx.SQL.Commit()
}
