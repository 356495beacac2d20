package store

import (
	"context"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A Delivery is all that is kept of a webhook: the work it asks for, and the facts that only a
// signed event can establish.
type Delivery struct {
	Job Job
	// Act is what someone did to the job's subject, if anything.
	Act *gate.Act
	// Push is who pushed to which branch, if anyone did.
	Push *Push
	// Deploy is what the job's Run waits for, if anything.
	Deploy *DeployRequest
	// Wakes is a branch whose watchers are to be looked at again, if any.
	Wakes string
}

// Accept stores a delivery and queues its work, both or neither. Facts count from this moment,
// whichever job runs first, and a fact that is already known is not stored again.
func (s *Store) Accept(ctx context.Context, d Delivery) error {
	return sqldb.Wrap("store delivery", s.db.TransactIn(ctx, d.Job.Repo.ID, func(tx *sqldb.Tx) error { return s.accept(ctx, tx, d) }))
}

func (s *Store) accept(ctx context.Context, tx *sqldb.Tx, d Delivery) error {
	job := d.Job
	if err := s.addFacts(ctx, tx, d); err != nil {
		return err
	}
	if job.Subject != "" && job.Head != "" {
		if err := nameHead(ctx, tx, job); err != nil {
			return err
		}
	}
	if job.Subject == "" && job.Head == "" && job.Run == 0 && job.Task == "" {
		return nil
	}
	return s.EnqueueIn(ctx, tx, job)
}

func (s *Store) addFacts(ctx context.Context, tx *sqldb.Tx, d Delivery) error {
	repo := d.Job.Repo
	err := noteRepo(ctx, tx, repo)
	if err == nil && d.Act != nil {
		_, err = addAct(ctx, tx, repo.ID, d.Job.Subject, *d.Act)
	}
	if err == nil && d.Push != nil {
		err = s.addPush(ctx, tx, d.Job, *d.Push)
	}
	if err == nil && d.Deploy != nil {
		err = addDeploy(ctx, tx, repo.ID, d.Job.Run, *d.Deploy)
	}
	if err == nil && d.Wakes != "" {
		err = s.wakeWatchers(ctx, tx, repo, d.Wakes)
	}
	return err
}
