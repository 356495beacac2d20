package tips

import (
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/scans"
	"github.com/holdgate/holdgate/app/internal/store"
)

// Sweep has open pull requests and merge groups judged again if their verdicts may have changed with a protected branch.
// Surfaces count from when they reach its tip, which pull requests are compared with, and a policy from when it is cleared.
func Sweep(k *facts.Known, name string) effects.List {
	b := k.Branch(name)
	if b.Tip == "" {
		return nil
	}
	last := k.LastSweep(name)
	all := name == k.Repo().DefaultBranch && policyDiffers(k, last.Cleared, b.Cleared)
	var jobs effects.Pace
	var list effects.List
	if all || anyFindingOnTheWay(k, last.Tip, b.Tip) {
		for _, pull := range k.OpenPulls() {
			if (all || pull.Target() == name) && github.IsObjectID(pull.Head.SHA) {
				jobs = append(jobs, store.Job{Repo: k.Repo(), Subject: gate.PullSubject(pull.Number), Head: pull.Head.SHA})
			}
		}
		for _, subject := range k.OpenSubjects() {
			if base := subject.Group().Base; base == name || all && base != "" {
				list = append(list, effects.Queue(k.Job(subject, ""))) // unpaced, since a group merges by itself
			}
		}
	}
	return append(list, jobs, effects.SaveSweep{Branch: name, Sweep: store.Sweep{Tip: b.Tip, Cleared: b.Cleared}})
}

// policyDiffers and anyFinding take what can no longer be compared, as after a force-push, to have changed.
func policyDiffers(k *facts.Known, from, to string) bool {
	before, hasBefore := k.PolicyFile(from)
	after, hasAfter := k.PolicyFile(to)
	return before != after || !hasBefore || !hasAfter
}

func anyFinding(k *facts.Known, from, to string) bool {
	report, exists := k.ReportIfAny(k.Rules(), scans.Directly(from), to)
	return !exists || len(report.Findings) > 0
}

// anyFindingOnTheWay reports whether any one of the commits that a branch has gained has a finding, whatever they add up to.
// Each may be the new merge base of a pull request that was built on it, and so change what that brings.
func anyFindingOnTheWay(k *facts.Known, from, to string) bool {
	const mostScans = 20 // past which it is no dearer to judge the pull requests
	if from == to || anyFinding(k, from, to) {
		return from != to
	}
	commits, listed := k.CommitsBetween(from, to)
	return !listed || len(commits) > mostScans || slices.ContainsFunc(commits, func(commit github.Commit) bool {
		return len(commit.Parents) == 1 && anyFinding(k, commit.Parents[0], commit.ID) // a merge brings what its own commits do
	})
}
