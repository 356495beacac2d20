package approvals

import (
	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/scans"
	"github.com/holdgate/holdgate/app/internal/store"
)

// approvedAt returns the ids of the findings in those releases of a commit that count and have not been withdrawn.
func approvedAt(k *facts.Known, commit string, counts func(store.Release) bool) (ids []string) {
	for _, release := range k.Releases(commit) {
		if counts(release) && !k.History(release.Subject).WithdrawnSince(release.Mark) {
			ids = append(ids, release.Findings...)
		}
	}
	return ids
}

// InPull returns the ids of the findings that stand approved at a pull request's head, given its history.
func InPull(k *facts.Known, pull gate.Crossing, history gate.History) (ids []string) {
	for _, release := range k.Releases(pull.Head) {
		if release.Subject == pull.Subject && release.Target == pull.Target && !history.WithdrawnSince(release.Mark) {
			ids = append(ids, release.Findings...)
		}
	}
	return ids
}

// InGroup returns the ids of the findings that were approved in a merge group of a branch, at a commit.
func InGroup(k *facts.Known, branch, commit string) []string {
	return approvedAt(k, commit, func(r store.Release) bool { return r.Subject.Group().Head != "" && r.Target == branch })
}

// Cover reports whether all that holds in a commit was released while a branch or a pull request was there,
// by approvals that still stand or that stood until a merge.
func Cover(k *facts.Known, r gate.Rules, against scans.Baseline, commit string) bool {
	report := k.Report(r, against, commit)
	return gate.Covers(approvedAt(k, commit, func(release store.Release) bool {
		if k.History(release.Subject).StandsSince(release.Mark) {
			return true
		} else if number := release.Subject.PullNumber(); number != 0 {
			pull, _ := k.Pull(number)
			return pull.Merged
		}
		return false
	}), report)
}
