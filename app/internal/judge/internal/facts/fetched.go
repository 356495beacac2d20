package facts

import (
	"context"
	"errors"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/scans"
	"github.com/holdgate/holdgate/detectors"
)

// fetchedFacts are GitHub's answers, and the scans of what it holds.
type fetchedFacts struct {
	tips       map[string]optional[string]
	tags       map[string]bool
	commits    map[string]bool
	mergeBases map[[2]string]string
	ancestors  map[[2]string]bool
	spans      map[[2]string]span

	policyFiles map[string]policyFile
	rules       map[string]gate.Rules
	reports     map[scans.Key]optional[*detectors.Report]

	pulls, located, reread map[int]optional[github.Pull]
	pullsOf                map[string][]github.Pull
	openPulls              single[listing[github.Pull]]

	accesses map[gate.Person]github.Access
	members  map[[3]string]bool
	writers  single[optional[[]gate.Person]]
	pushLogs map[PushLog][]gate.Person

	runs         single[listing[github.Run]]
	unlistedRuns map[int64]github.Run
	busyRuns     map[int64]bool
	environments map[int64][]string
}

// A listing is as much of a list as GitHub gave.
type listing[T any] struct {
	items []T
	err   error
}

func (k *Known) tip(branch string) optional[string] {
	return ask(k, &k.fetched.tips, branch, func(ctx context.Context) (optional[string], error) { return optionally(k.from.GitHub.Tip(ctx, branch)) })
}

// Tip returns the tip of a branch that must exist.
func (k *Known) Tip(branch string) string { return k.tip(branch).need(k) }

// TipIfAny returns "" for a branch that does not exist.
func (k *Known) TipIfAny(branch string) string { return k.tip(branch).value }

// IsTag reports whether there is a tag of that name.
func (k *Known) IsTag(name string) bool {
	return ask(k, &k.fetched.tags, name, func(ctx context.Context) (bool, error) { return k.from.GitHub.IsTag(ctx, name) })
}

// HasCommit reports whether GitHub still has a commit.
func (k *Known) HasCommit(commit string) bool {
	return ask(k, &k.fetched.commits, commit, func(ctx context.Context) (bool, error) {
		snapshot, err := optionally(k.from.GitHub.Reader().Snapshot(ctx, commit))
		return snapshot.absence == nil, err
	})
}

// MergeBase returns the commit at which two histories part, or "" if they share none.
func (k *Known) MergeBase(base, head string) string {
	return ask(k, &k.fetched.mergeBases, [2]string{base, head}, func(ctx context.Context) (string, error) { return k.from.GitHub.MergeBase(ctx, base, head) })
}

// IsAncestor reports whether a commit is descendant or lies in its history.
func (k *Known) IsAncestor(commit, descendant string) bool {
	return ask(k, &k.fetched.ancestors, [2]string{commit, descendant}, func(ctx context.Context) (bool, error) {
		return k.from.GitHub.IsAncestor(ctx, commit, descendant)
	})
}

type span struct {
	commits []github.Commit
	listed  bool
}

// CommitsBetween returns git's from..to, oldest first. It reports false if they share no history, or are too far apart to list.
func (k *Known) CommitsBetween(from, to string) ([]github.Commit, bool) {
	s := ask(k, &k.fetched.spans, [2]string{from, to}, func(ctx context.Context) (span, error) {
		commits, err := k.from.GitHub.CommitsBetween(ctx, from, to)
		if errors.Is(err, github.ErrNotFound) || errors.Is(err, detectors.ErrLimit) {
			return span{}, nil
		}
		return span{commits, true}, err
	})
	return s.commits, s.listed
}
