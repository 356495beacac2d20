package store

import (
	"context"
	"fmt"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A Cancellation is how far the server has got with one attempt of a held commit's workflow run.
type Cancellation struct {
	Run     int64
	Attempt int
	Stage   Stage
	// Age is how long it has been at that stage. The store sets it.
	Age time.Duration
}

// A Stage is a step in the life of a Cancellation.
type Stage string

// The stages.
const (
	Intended  Stage = "intended" // stored first, because a request can take effect although its reply is lost
	Cancelled Stage = "cancelled"
	Forced    Stage = "force-cancelled"
	Restarted Stage = "re-run"
	Denied    Stage = "denied" // GitHub would not let the App cancel it
	Missed    Stage = "missed" // it ended in some other way, or cannot be run again
)

// At returns the cancellation at another stage.
func (c Cancellation) At(stage Stage) Cancellation {
	c.Stage = stage
	return c
}

// Owed reports whether the run is to be run again on release.
func (c Cancellation) Owed() bool {
	return c.Stage == Intended || c.Stage == Cancelled || c.Stage == Forced
}

// SaveCancellation records a stage, and audits those at which the server changed the run.
func (s *Store) SaveCancellation(ctx context.Context, repo gate.Repo, head string, c Cancellation) error {
	return sqldb.Wrap("store cancellation", s.db.TransactIn(ctx, repo.ID, func(tx *sqldb.Tx) error {
		err := tx.Exec(ctx, `
			INSERT INTO cancellations (repo_id, head, run_id, attempt, stage, changed_at) VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (repo_id, head, run_id, attempt) DO UPDATE SET stage = excluded.stage, changed_at = excluded.changed_at`,
			repo.ID, head, c.Run, c.Attempt, c.Stage, s.now().UnixMilli())
		if err != nil || c.Stage != Cancelled && c.Stage != Forced && c.Stage != Restarted {
			return err
		}
		return s.audit(ctx, tx, Entry{
			RepoID: repo.ID, RepoName: repo.Name, Head: head,
			Action: "run", Outcome: string(c.Stage), Reason: fmt.Sprintf("workflow run %d, attempt %d", c.Run, c.Attempt),
		})
	}))
}

// Cancellations returns those of a commit.
func (s *Store) Cancellations(ctx context.Context, repo int64, head string) ([]Cancellation, error) {
	fields := func(c *Cancellation) []any { return []any{&c.Run, &c.Attempt, &c.Stage, &c.Age} }
	all, err := sqldb.All(ctx, s.db, fields, `
		SELECT run_id, attempt, stage, ($3 - changed_at) * 1000000 AS nanoseconds
		FROM cancellations WHERE repo_id = $1 AND head = $2 ORDER BY run_id, attempt`, repo, head, s.now().UnixMilli())
	return all, sqldb.Wrap("read cancellations", err)
}
