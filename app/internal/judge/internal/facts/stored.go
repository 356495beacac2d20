package facts

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
)

// storedFacts are the store's answers.
type storedFacts struct {
	histories     map[gate.Subject]gate.History
	heads         map[string][]store.Head
	checks        map[string]map[string]store.Run
	shown         map[string]gate.Shown
	shownTargets  map[gate.Subject]string
	pushers       map[gate.Source][]gate.Person
	releases      map[string][]store.Release
	merges        map[[2]string][]store.Merge
	clearedOn     map[string]map[string]string
	origins       map[string]store.Branch
	sweeps        map[string]store.Sweep
	comments      map[gate.Subject]store.Comment
	clearedTips   single[[]string]
	bases         single[map[gate.Subject][]store.Basis]
	cancellations single[[]store.Cancellation]
	deploys       single[[]store.Deploy]
	deployed      single[[]int64]
	rejections    single[[]gate.Rejection]
	shownAt       map[int64]gate.Shown
	lastRules     single[gate.Rules]
}

// ForgetStored follows a write to the store. What GitHub has said stays, so that all of a job's verdicts rest on the same.
func (k *Known) ForgetStored() { k.stored = storedFacts{} }

// askStore is ask for a method of the store that takes the repository and one more argument.
func askStore[Q comparable, A any](k *Known, answers *map[Q]A, question Q, read func(*store.Store, context.Context, int64, Q) (A, error)) A {
	return ask(k, answers, question, func(ctx context.Context) (A, error) { return read(k.from.Store, ctx, k.Repo().ID, question) })
}

func askOnce[A any](k *Known, answer *single[A], read func(context.Context) (A, error)) A {
	return ask(k, answer, struct{}{}, read)
}

// History returns a copy of the acts on a subject.
func (k *Known) History(subject gate.Subject) gate.History {
	return slices.Clone(askStore(k, &k.stored.histories, subject, (*store.Store).History))
}

// HeadsAt returns the subjects that may have a say in the checks of a commit.
func (k *Known) HeadsAt(commit string) []store.Head {
	return askStore(k, &k.stored.heads, commit, (*store.Store).HeadsAt)
}

// Checks returns the newest check run of each name on a commit.
func (k *Known) Checks(commit string) map[string]store.Run {
	return askStore(k, &k.stored.checks, commit, (*store.Store).LatestRuns)
}

// Shown returns what the check run with an external id showed.
func (k *Known) Shown(externalID string) gate.Shown {
	return askStore(k, &k.stored.shown, externalID, (*store.Store).Shown)
}

// ShownAt returns what a subject's check showed when an act was made.
func (k *Known) ShownAt(subject gate.Subject, act gate.Act) gate.Shown {
	return ask(k, &k.stored.shownAt, act.Seq, func(ctx context.Context) (gate.Shown, error) {
		return k.from.Store.ShownAt(ctx, k.Repo().ID, subject, act.At)
	})
}

// Rejections returns all that stand in the repository.
func (k *Known) Rejections() []gate.Rejection {
	return askOnce(k, &k.stored.rejections, func(ctx context.Context) ([]gate.Rejection, error) { return k.from.Store.Rejections(ctx, k.Repo().ID) })
}

// ShownTarget returns the target of a subject's latest verdict, or "".
func (k *Known) ShownTarget(subject gate.Subject) string {
	return askStore(k, &k.stored.shownTargets, subject, (*store.Store).ShownTarget)
}

// Pushers returns those whom signed events have shown to push any of the sources, once each.
func (k *Known) Pushers(sources ...gate.Source) (all []gate.Person) {
	for _, source := range sources {
		all = append(all, askStore(k, &k.stored.pushers, source, (*store.Store).Pushers)...)
	}
	slices.SortFunc(all, func(a, b gate.Person) int { return cmp.Compare(a.ID, b.ID) })
	return slices.CompactFunc(all, gate.Person.Is)
}

// Releases returns what has been released at a commit.
func (k *Known) Releases(commit string) []store.Release {
	return askStore(k, &k.stored.releases, commit, (*store.Store).Releases)
}

// Merges returns the recorded merges that made a commit the tip of a branch.
func (k *Known) Merges(branch, commit string) []store.Merge {
	return ask(k, &k.stored.merges, [2]string{branch, commit}, func(ctx context.Context) ([]store.Merge, error) {
		return k.from.Store.MergesAs(ctx, k.Repo().ID, branch, commit)
	})
}

// ClearedOn returns, for each branch whose cleared tip a commit has been, the cleared tip before it or "".
func (k *Known) ClearedOn(commit string) map[string]string {
	return askStore(k, &k.stored.clearedOn, commit, (*store.Store).ClearedOn)
}

// WasCleared reports whether a commit has been any branch's cleared tip.
func (k *Known) WasCleared(commit string) bool { return len(k.ClearedOn(commit)) > 0 }

// ClearedTips returns the present cleared tip of each branch that has one.
func (k *Known) ClearedTips() []string {
	return askOnce(k, &k.stored.clearedTips, func(ctx context.Context) ([]string, error) { return k.from.Store.ClearedTips(ctx, k.Repo().ID) })
}

// HasSeen reports whether the store knows anything of a branch.
func (k *Known) HasSeen(branch string) bool {
	return askStore(k, &k.stored.origins, branch, (*store.Store).Branch).Seen
}

// LastSweep returns how far a protected branch's changes have been passed on to the open pull requests.
func (k *Known) LastSweep(branch string) store.Sweep {
	return askStore(k, &k.stored.sweeps, branch, (*store.Store).LastSweep)
}

// Comment returns our comment on a pull request.
func (k *Known) Comment(pull gate.Subject) store.Comment {
	return askStore(k, &k.stored.comments, pull, (*store.Store).Comment)
}

// OpenSubjects returns every subject that is at some commit.
func (k *Known) OpenSubjects() []gate.Subject {
	return slices.Sorted(maps.Keys(askOnce(k, &k.stored.bases, func(ctx context.Context) (map[gate.Subject][]store.Basis, error) {
		return k.from.Store.Bases(ctx, k.Repo().ID)
	})))
}

// Cancellations returns those of the commit's workflow runs.
func (k *Known) Cancellations() []store.Cancellation {
	return askOnce(k, &k.stored.cancellations, func(ctx context.Context) ([]store.Cancellation, error) {
		return k.from.Store.Cancellations(ctx, k.Repo().ID, k.Head)
	})
}

// Deploys returns the commit's deploys that wait, oldest first.
func (k *Known) Deploys() []store.Deploy {
	return askOnce(k, &k.stored.deploys, func(ctx context.Context) ([]store.Deploy, error) {
		return k.from.Store.Deploys(ctx, k.Repo().ID, k.Head)
	})
}

// HasDeployed reports whether a run of the commit has had a deploy approved.
func (k *Known) HasDeployed(run int64) bool {
	return slices.Contains(askOnce(k, &k.stored.deployed, func(ctx context.Context) ([]int64, error) {
		return k.from.Store.RunsWithOutcome(ctx, k.Repo().ID, k.Head, string(github.Approve))
	}), run)
}
