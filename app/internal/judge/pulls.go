package judge

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
)

// A pullList has the pull requests that a pass has read.
type pullList struct {
	repo      *github.Repo
	head      string
	bySubject map[gate.Subject]github.Pull
	listed    bool
}

// list adds, once, those that GitHub lists as containing the commit.
func (l *pullList) list(ctx context.Context) error {
	if l.listed {
		return nil
	}
	pulls, err := l.repo.PullsOf(ctx, l.head)
	for _, pull := range pulls {
		subject := gate.PullSubject(pull.Number)
		l.bySubject[subject] = cmp.Or(l.bySubject[subject], pull)
	}
	l.listed = err == nil
	return err
}

func (l *pullList) open() []github.Pull {
	pulls := slices.SortedFunc(maps.Values(l.bySubject), func(a, b github.Pull) int { return cmp.Compare(a.Number, b.Number) })
	return slices.DeleteFunc(pulls, func(pull github.Pull) bool { return pull.State != "open" })
}

// testMergeBases returns the branches that the commit may have been merged into for a run from a source.
// It returns none if no pull request accounts for the run.
func (l *pullList) testMergeBases(ctx context.Context, source gate.Source) ([]string, error) {
	if err := l.list(ctx); err != nil {
		return nil, err
	}
	isRuns := func(pull github.Pull) bool { return gate.NewSource(pull.Head.Repo.ID, pull.Head.Ref) == source }
	pulls := slices.Collect(maps.Values(l.bySubject))
	if !slices.ContainsFunc(pulls, isRuns) { // a commit's list leaves out forks, and what has been rewritten since
		open, err := l.repo.OpenPulls(ctx)
		if err != nil && !github.IsFinal(err) {
			return nil, err
		}
		pulls = append(pulls, slices.DeleteFunc(open, func(pull github.Pull) bool { return !isRuns(pull) })...)
	}
	var bases []string
	for _, pull := range pulls {
		if isRuns(pull) || pull.State == "open" || !pull.Merged && pull.Head.SHA == l.head {
			bases = append(bases, pull.Base.Ref)
		}
	}
	slices.Sort(bases)
	return slices.Compact(bases), nil
}
