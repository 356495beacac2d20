package facts

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
)

// Pull returns a pull request, and false for one that GitHub has deleted, as it does spam.
func (k *Known) Pull(number int) (github.Pull, bool) {
	found := ask(k, &k.fetched.pulls, number, func(ctx context.Context) (optional[github.Pull], error) {
		return optionally(k.from.GitHub.Pull(ctx, number))
	})
	return found.value, found.absence == nil
}

// LocatePull is Pull for one that is said to be at the commit. It reads anew, so the state is no older than the acts that
// were read before. The job's own pull request must exist.
func (k *Known) LocatePull(number int) (github.Pull, bool) {
	found := ask(k, &k.fetched.located, number, func(ctx context.Context) (optional[github.Pull], error) {
		found, err := optionally(k.from.GitHub.Pull(ctx, number))
		if err == nil {
			remember(&k.fetched.pulls, number, found)
			k.from.GitHub.DefaultBranch = cmp.Or(found.value.Base.Repo.DefaultBranch, k.from.GitHub.DefaultBranch)
		}
		return found, err
	})
	if k.Subject == gate.PullSubject(number) {
		found.need(k)
	}
	return found.value, found.absence == nil
}

// HasReturned looks again at a fork's pull request that was located elsewhere, and reports whether it is at the commit now.
// GitHub lists no fork's for a commit, so one that is forgotten there has no say until its next event.
func (k *Known) HasReturned(number int) bool {
	if before, seen := k.fetched.located[number]; !seen || before.value.Merged || before.value.Head.Repo.ID == k.Repo().ID {
		return false
	}
	now := ask(k, &k.fetched.reread, number, func(ctx context.Context) (optional[github.Pull], error) {
		return optionally(k.from.GitHub.Pull(ctx, number))
	})
	return now.value.State != "closed" && now.value.Head.SHA == k.Head
}

// PullsOf returns the pull requests that GitHub lists as containing a commit, or as merged by it.
func (k *Known) PullsOf(commit string) []github.Pull {
	return ask(k, &k.fetched.pullsOf, commit, func(ctx context.Context) ([]github.Pull, error) { return k.from.GitHub.PullsOf(ctx, commit) })
}

// PullsHere returns, by rising number, those that have been located and those that GitHub lists for the commit.
func (k *Known) PullsHere() []github.Pull {
	pulls := map[int]github.Pull{}
	for _, pull := range k.PullsOf(k.Head) {
		pulls[pull.Number] = pull
	}
	for number, found := range k.fetched.located {
		if found.absence == nil {
			pulls[number] = found.value
		}
	}
	return slices.SortedFunc(maps.Values(pulls), func(a, b github.Pull) int { return cmp.Compare(a.Number, b.Number) })
}

func (k *Known) openPulls() listing[github.Pull] {
	return askOnce(k, &k.fetched.openPulls, func(ctx context.Context) (listing[github.Pull], error) {
		pulls, err := k.from.GitHub.OpenPulls(ctx)
		if github.IsFinal(err) {
			return listing[github.Pull]{err: err}, nil
		}
		return listing[github.Pull]{items: pulls}, err
	})
}

// OpenPulls returns all the open pull requests.
func (k *Known) OpenPulls() []github.Pull {
	k.fail(k.openPulls().err)
	return k.openPulls().items
}

// CrossingOf describes a pull request.
func (k *Known) CrossingOf(pull github.Pull) gate.Crossing {
	return gate.Crossing{
		Repo:    k.Repo(),
		Subject: gate.PullSubject(pull.Number),
		Open:    pull.State != "closed",
		Head:    pull.Head.SHA,
		Title:   pull.Title,
		Author:  pull.User.Person(),
		Source:  gate.NewSource(pull.Head.Repo.ID, pull.Head.Ref),
		Base:    pull.Base.Ref,
		Target:  pull.Target(),
	}
}

// TestMergeBases returns the branches that the commit may have been merged into for a run.
// It returns none if no pull request accounts for the run.
func (k *Known) TestMergeBases(run github.Run) (bases []string) {
	isRuns := func(pull github.Pull) bool { return k.CrossingOf(pull).Source == k.SourceOf(run) }
	pulls := k.PullsHere()
	if !slices.ContainsFunc(pulls, isRuns) { // a commit's list leaves out forks, and what has been rewritten since
		for _, pull := range k.openPulls().items {
			if isRuns(pull) {
				pulls = append(pulls, pull)
			}
		}
	}
	for _, pull := range pulls {
		if isRuns(pull) || pull.State == "open" || !pull.Merged && pull.Head.SHA == k.Head {
			bases = append(bases, pull.Base.Ref)
		}
	}
	slices.Sort(bases)
	return slices.Compact(bases)
}
