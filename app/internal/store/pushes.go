package store

import (
	"context"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A Push says that a user moved a branch.
type Push struct {
	Source gate.Source
	Pusher gate.Person
	// Branch is set for a branch of the repository itself, and Before unless the push created it.
	Branch, Before string
}

// addPush records a pusher, and queues a job for each subject on which that may void an approval.
func (s *Store) addPush(ctx context.Context, tx *sqldb.Tx, cause Job, push Push) error {
	sources := []gate.Source{push.Source, gate.CommitSource(cause.Head)}
	if push.Branch == "" {
		sources = append(sources, gate.Source(cause.Subject))
	} else if err := addOrigin(ctx, tx, cause.Repo.ID, push, cause.Head); err != nil {
		return err
	}
	for _, source := range sources {
		err := tx.Exec(ctx, `INSERT INTO pushers (repo_id, source, user_id, login, human) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
			cause.Repo.ID, source, push.Pusher.ID, push.Pusher.Login, push.Pusher.Human)
		if err != nil {
			return err
		}
	}
	subjects, err := sqldb.Column[gate.Subject](ctx, tx, `
		SELECT DISTINCT subject FROM acts JOIN heads USING (repo_id, subject)
		WHERE repo_id = $1 AND actor_id = $2 AND kind = $3 AND (source = $4 OR outcome = $5) AND subject <> $6`,
		cause.Repo.ID, push.Pusher.ID, gate.Approve, push.Source, gate.Pending, cause.Subject)
	if err != nil {
		return err
	}
	for _, subject := range subjects {
		if err := s.EnqueueIn(ctx, tx, Job{Delivery: cause.Delivery, Repo: cause.Repo, Subject: subject}); err != nil {
			return err
		}
	}
	return nil
}

// Pushers returns the users whom signed events have shown to push a source.
func (s *Store) Pushers(ctx context.Context, repo int64, source gate.Source) ([]gate.Person, error) {
	fields := func(p *gate.Person) []any { return []any{&p.ID, &p.Login, &p.Human} }
	pushers, err := sqldb.All(ctx, s.db, fields, `SELECT user_id, login, human FROM pushers WHERE repo_id = $1 AND source = $2 ORDER BY user_id`, repo, source)
	return pushers, sqldb.Wrap("read pushers", err)
}
