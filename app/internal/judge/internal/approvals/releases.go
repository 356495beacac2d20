package approvals

import (
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/scans"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
)

// approvedAt returns the ids of the findings in those releases of a commit that count and have not been withdrawn.
func approvedAt(k *facts.Known, commit string, counts func(store.Release) bool) (ids []string) {
	for _, release := range k.Releases(commit) {
		if counts(release) && stands(k, release, k.History(release.Subject)) {
			ids = append(ids, release.Findings...)
		}
	}
	return ids
}

// stands is false once a release has been withdrawn, or the same changes have been rejected anywhere.
func stands(k *facts.Known, release store.Release, history gate.History) bool {
	return !history.WithdrawnSince(release.Mark) && !slices.ContainsFunc(k.Rejections(), func(r gate.Rejection) bool {
		return slices.Equal(slices.Sorted(slices.Values(r.Findings)), slices.Sorted(slices.Values(release.Findings)))
	})
}

// Suffice reports whether all that holds in a report is among the approved findings, and nobody has rejected it.
func Suffice(k *facts.Known, approved []string, report *detectors.Report) bool {
	return gate.Covers(approved, report) && !slices.ContainsFunc(k.Rejections(), func(r gate.Rejection) bool { return r.Keeps(report) })
}

// InPull returns the ids of the findings that stand approved at a pull request's head, given its history.
func InPull(k *facts.Known, pull gate.Crossing, history gate.History) (ids []string) {
	for _, release := range k.Releases(pull.Head) {
		if release.Subject == pull.Subject && release.Target == pull.Target && stands(k, release, history) {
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
	return Suffice(k, approvedAt(k, commit, func(release store.Release) bool {
		if k.History(release.Subject).StandsSince(release.Mark) {
			return true
		} else if number := release.Subject.PullNumber(); number != 0 {
			pull, _ := k.Pull(number)
			return pull.Merged
		}
		return false
	}), report)
}
