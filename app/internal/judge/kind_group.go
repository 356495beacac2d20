package judge

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// mergeGroup holds the merge queue.
type mergeGroup struct{}

func (mergeGroup) locate(_ context.Context, p *pass, subject gate.Subject, history gate.History) (gate.Crossing, error) {
	k := subject.Group()
	destroyed := slices.ContainsFunc(history, func(a gate.Act) bool { return a.Kind == gate.Close })
	return gate.Crossing{Repo: p.repo.Repo, Subject: k.Subject(), Open: !destroyed, Head: k.Head, Base: k.Base, Target: k.Base}, nil
}

func (mergeGroup) checkName(crossing gate.Crossing, rules *policy.Policy) string {
	return pullRequest{}.checkName(crossing, rules)
}

// ask looks at the groups ahead too, since a queue may be set to check only the last.
func (mergeGroup) ask(ctx context.Context, p *pass, c *gate.Case, r rules) (question, error) {
	q, err := p.view.askOfMerge(ctx, c.Crossing, r, nil)
	if err != nil {
		return q, err
	}
	report, err := p.view.scan(ctx, r, q.against, c.Head)
	if err != nil || report.Verdict == detectors.Pass && !r.dependsOnAuthors() {
		return q, err
	}
	reached, err := p.repo.MergeBase(ctx, q.against.baseline, c.Head)
	for err == nil && reached != "" && reached != c.Head {
		var authors []gate.Person
		reached, authors, err = p.view.nextCovered(ctx, r, reached, c.Head, func(commit github.Commit) (step, error) {
			return p.view.stepInQueue(ctx, r, c.Crossing, commit)
		})
		q.authors = append(q.authors, authors...)
	}
	if c.Covered = reached == c.Head; c.Covered {
		q.notes = []string{"All that is held in this merge group was approved in its pull requests."}
	} else {
		q.notes = []string{"This merge group holds changes that were not approved, as they stand here, in its pull requests."}
	}
	return q, err
}

// stepInQueue takes the approval of a closed pull request only if it was merged as that very commit,
// since any writer may be able to name it in a branch that looks like the queue's.
func (v *view) stepInQueue(ctx context.Context, r rules, group gate.Crossing, commit github.Commit) (s step, err error) {
	numbers, err := v.queuedAs(ctx, commit)
	if err != nil {
		return s, err
	}
	if commit.ID != group.Head {
		if s.approved, err = v.approvedAsGroup(ctx, group.Target, commit.ID); err != nil {
			return s, err
		}
	}
	s.merges = len(numbers) > 0 || len(s.approved) > 0
	for _, number := range numbers {
		pull, err := v.repo.Pull(ctx, number)
		if errors.Is(err, github.ErrNotFound) || err == nil && pull.Target() != group.Target {
			continue
		} else if err != nil {
			return s, err
		}
		crossing := v.crossingOf(pull)
		authors, err := v.authorsOf(ctx, r, crossing)
		if err != nil {
			return s, err
		}
		s.authors = append(s.authors, authors...)
		if !crossing.Open && (!pull.Merged || pull.MergeCommitSHA != commit.ID) {
			continue
		}
		approved, err := v.approvedIn(ctx, pull)
		if err != nil {
			return s, err
		}
		s.approved = append(s.approved, approved...)
	}
	return s, nil
}

// queuedAs returns the pull requests that a commit of the queue merges: by its group's name, or else by its parents.
func (v *view) queuedAs(ctx context.Context, commit github.Commit) (numbers []int, err error) {
	subjects, err := v.store.SubjectsAt(ctx, v.repo.ID, commit.ID)
	for _, subject := range subjects {
		if pull := subject.Group().Pull; pull != 0 {
			numbers = append(numbers, pull)
		}
	}
	if err != nil || len(numbers) > 0 || len(commit.Parents) < 2 {
		return numbers, err
	}
	subjects, err = v.store.SubjectsAt(ctx, v.repo.ID, commit.Parents[1])
	for _, subject := range subjects {
		if number := subject.PullNumber(); number != 0 {
			numbers = append(numbers, number)
		}
	}
	return numbers, err
}

func (mergeGroup) conclude(ctx context.Context, p *pass, v *verdict) error {
	return pullRequest{}.conclude(ctx, p, v)
}

// rejudgeGroups is for when a pass into a branch is withdrawn. The groups in its queue may have passed on that account.
func (s *scope) rejudgeGroups(ctx context.Context, branch string) error {
	bases, err := s.store.Bases(ctx, s.repo.ID)
	for _, subject := range slices.Sorted(maps.Keys(bases)) {
		if subject.Kind() == gate.GroupKind && subject.Group().Base == branch {
			err = errors.Join(err, s.store.Enqueue(ctx, store.Job{Delivery: s.job.Delivery, Repo: s.repo.Repo, Subject: subject}))
		}
	}
	return err
}

// end keeps the group's release, which the push that merges it has yet to find.
func (mergeGroup) end(context.Context, *pass, gate.Crossing) error { return nil }
