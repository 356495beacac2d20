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

// testMergeBases returns the branches that the commit may have been merged into for a run.
func (l *pullList) testMergeBases() []string {
	var bases []string
	for _, pull := range l.bySubject {
		if pull.State == "open" || !pull.Merged && pull.Head.SHA == l.head {
			bases = append(bases, pull.Base.Ref)
		}
	}
	if len(bases) == 0 {
		return []string{l.repo.DefaultBranch}
	}
	slices.Sort(bases)
	return slices.Compact(bases)
}
