package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// Rejections returns those of a repository that have not been lifted, oldest first.
func (s *Store) Rejections(ctx context.Context, repo int64) ([]gate.Rejection, error) {
	fields := func(r *gate.Rejection) []any {
		return []any{
			&r.Seq, &r.Subject, &r.Verb, &r.Method, &r.Ref, &r.Actor.ID, &r.Actor.Login, (*instant)(&r.At), &r.Note,
			&r.Digest, (*words)(&r.Findings), &r.ForPolicy, &r.ForFloor, asJSON(&r.Barred),
		}
	}
	all, err := sqldb.All(ctx, s.db, fields, `
		SELECT seq, subject, kind, method, ref, actor_id, actor_login, made_at, note, r.digest, r.findings, for_policy, for_floor, barred
		FROM rejections r JOIN acts USING (seq) WHERE r.repo_id = $1 AND lifted_by = 0 ORDER BY seq, r.digest`, repo)
	return all, sqldb.Wrap("read rejections", err)
}

// changeRejections stores those that an act makes and lifts, and has every commit judged again that they may concern.
func (s *Store) changeRejections(ctx context.Context, tx *sqldb.Tx, settled Settlement) (err error) {
	repo := settled.Crossing.Repo
	for _, r := range settled.Rejects {
		err = errors.Join(err, tx.Exec(ctx, `
			INSERT INTO rejections (seq, digest, repo_id, findings, for_policy, for_floor, barred) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			r.Seq, r.Digest, repo.ID, strings.Join(r.Findings, " "), r.ForPolicy, r.ForFloor, asJSON(&r.Barred)))
	}
	for _, r := range settled.Lifts {
		err = errors.Join(err, tx.Exec(ctx, `UPDATE rejections SET lifted_by = $1 WHERE seq = $2 AND digest = $3`, settled.Act.Seq, r.Seq, r.Digest))
	}
	for _, r := range slices.Concat(settled.Rejects, settled.Lifts) {
		// A commit with no check, or with an approval, may be getting its success at this moment.
		err = errors.Join(err, s.enqueueHeads(ctx, tx, repo, `
			SELECT head FROM heads h WHERE repo_id = $1 AND (
				$2 = COALESCE((SELECT digest FROM runs WHERE repo_id = $1 AND head = h.head ORDER BY digest = $2 DESC LIMIT 1), $2)
				OR EXISTS (SELECT 1 FROM acts WHERE repo_id = $1 AND subject = h.subject AND kind = 'approve' AND digest IN ($2, '')))
			UNION SELECT head FROM deploys WHERE repo_id = $1 AND head <> '' AND outcome = ''`, r.Digest))
	}
	return err
}

// ShownAt returns what the latest check run of a subject showed at a time by GitHub's clock, or else what its latest of all does.
func (s *Store) ShownAt(ctx context.Context, repo int64, subject gate.Subject, at time.Time) (gate.Shown, error) {
	run, _, err := sqldb.First(ctx, s.db, (*Run).fields,
		selectRuns+`WHERE repo_id = $1 AND subject = $2 AND state <> $3 ORDER BY made_at < $4 DESC, seq DESC LIMIT 1`,
		repo, subject, gate.Failed, at.Add(time.Second).UnixMilli()) // GitHub's times are whole seconds
	return run.Shown, sqldb.Wrap("read check runs", err)
}

// RunAge returns how long ago the check run with an external id was stored, and false if that is not known.
func (s *Store) RunAge(ctx context.Context, repo int64, externalID string) (time.Duration, bool, error) {
	made, err := sqldb.Column[int64](ctx, s.db, `SELECT made_at FROM runs WHERE external_id = $1 AND repo_id = $2 AND made_at <> 0`, externalID, repo)
	if len(made) == 0 {
		return 0, false, sqldb.Wrap("read check runs", err)
	}
	return s.now().Sub(time.UnixMilli(made[0])), true, nil
}
