package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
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

// A Push says that a user moved a branch.
type Push struct {
	Source gate.Source
	Pusher gate.Person
	// Branch is set for a branch of the repository itself, and Before unless the push created it.
	Branch, Before string
}

// Accept stores a delivery and queues its work, both or neither. Facts count from this moment,
// whichever job runs first, and a fact that is already known is not stored again.
func (s *Store) Accept(ctx context.Context, d Delivery) error {
	return wrap("store delivery", s.transactIn(ctx, d.Job.Repo.ID, func(tx *sql.Tx) error {
		job := d.Job
		if err := s.addFacts(ctx, tx, d); err != nil {
			return err
		}
		if job.Subject != "" && job.Head != "" {
			if _, err := tx.ExecContext(ctx, insertHead, job.Repo.ID, job.Head, job.Subject); err != nil {
				return err
			}
		}
		if job.Subject == "" && job.Head == "" && job.Run == 0 && job.Task == "" {
			return nil
		}
		return s.enqueue(ctx, tx, job)
	}))
}

func (s *Store) addFacts(ctx context.Context, tx *sql.Tx, d Delivery) error {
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
		err = s.wake(ctx, tx, repo, d.Wakes)
	}
	return err
}

// addPush records a pusher, and queues a job for each subject on which that may void an approval.
func (s *Store) addPush(ctx context.Context, tx *sql.Tx, cause Job, push Push) error {
	sources := []gate.Source{push.Source, gate.CommitSource(cause.Head)}
	if push.Branch == "" {
		sources = append(sources, gate.Source(cause.Subject))
	} else if err := addOrigin(ctx, tx, cause.Repo.ID, push, cause.Head); err != nil {
		return err
	}
	for _, source := range sources {
		_, err := tx.ExecContext(ctx, `INSERT INTO pushers (repo_id, source, user_id, login, human) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
			cause.Repo.ID, source, push.Pusher.ID, push.Pusher.Login, push.Pusher.Human)
		if err != nil {
			return err
		}
	}
	subjects, err := column[gate.Subject](tx.QueryContext(ctx, `
		SELECT DISTINCT subject FROM acts JOIN heads USING (repo_id, subject)
		WHERE repo_id = $1 AND actor_id = $2 AND kind = $3 AND (source = $4 OR outcome = $5) AND subject <> $6`,
		cause.Repo.ID, push.Pusher.ID, gate.Approve, push.Source, gate.Pending, cause.Subject))
	if err != nil {
		return err
	}
	for _, subject := range subjects {
		if err := s.enqueue(ctx, tx, Job{Delivery: cause.Delivery, Repo: cause.Repo, Subject: subject}); err != nil {
			return err
		}
	}
	return nil
}

// Pushers returns the users whom signed events have shown to push any of the sources, once each.
func (s *Store) Pushers(ctx context.Context, repo int64, sources ...gate.Source) ([]gate.Person, error) {
	var all []gate.Person
	for _, source := range sources {
		rows, err := s.db.QueryContext(ctx, `SELECT user_id, login, human FROM pushers WHERE repo_id = $1 AND source = $2`, repo, source)
		if err != nil {
			return nil, wrap("read pushers", err)
		}
		pushers, err := collect(rows, func(p *gate.Person) error { return rows.Scan(&p.ID, &p.Login, &p.Human) })
		if err != nil {
			return nil, wrap("read pushers", err)
		}
		all = append(all, pushers...)
	}
	slices.SortFunc(all, func(a, b gate.Person) int { return cmp.Compare(a.ID, b.ID) })
	return slices.CompactFunc(all, gate.Person.Is), nil
}
