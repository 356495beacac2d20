// Package crossings finds the pull requests, merge groups and pushes at a commit, and gives each its verdict. It does no I/O.
package crossings

import (
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/judge/internal/approvals"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/scans"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A Kind of crossing says where a subject is, what its verdict is about, and what follows from that.
// Scanning, approving and deciding, in [Decide], are the same for all.
type Kind interface {
	// Locate returns the present state of a subject, and false if GitHub has no trace of it.
	Locate(k *facts.Known, subject gate.Subject, history gate.History) (gate.Crossing, bool)
	// CheckName names the check run that shows the verdict.
	CheckName(c gate.Crossing, p *policy.Policy) string
	// Ask says how an open crossing is to be judged.
	Ask(k *facts.Known, c gate.Crossing) Question
	// Conclude says how a verdict is shown, and what it brings about.
	Conclude(k *facts.Known, v Verdict) (Display, effects.List)
	// End is for a crossing that is found closed.
	End(k *facts.Known, c gate.Crossing) effects.List
}

// A Question is what a kind of crossing asks about one commit.
type Question struct {
	approvals.People
	Against scans.Baseline
	// Discussed is true where people can review and comment. Elsewhere there is only the button.
	Discussed bool
	// GovernsRuns is true if the verdict also decides on the commit's workflow runs and deploys.
	GovernsRuns bool
	// IsCovered and Insistence are as in a gate.Case.
	IsCovered  bool
	Insistence gate.Insistence
	// IsCleared is true for a cleared tip, which no later rejection takes back.
	IsCleared bool
	// Notes are Markdown for the check.
	Notes []string
	// Handover is to be done first, if there is any. It adds to the subject's history.
	Handover effects.List
}

// Subjects are those of one commit, by kind.
type Subjects struct{ Pulls, Groups, Pushes, Deploys []gate.Subject }

// SubjectsHere returns the subjects that are known to have the job's commit as their head, and the job's own.
func SubjectsHere(heads []store.Head, own gate.Subject) (s Subjects) {
	byKind := map[string]*[]gate.Subject{gate.PullKind: &s.Pulls, gate.GroupKind: &s.Groups, gate.PushKind: &s.Pushes, gate.DeployKind: &s.Deploys}
	for _, head := range append(slices.Clone(heads), store.Head{Subject: own}) {
		if list := byKind[head.Subject.Kind()]; list != nil && !slices.Contains(*list, head.Subject) {
			*list = append(*list, head.Subject)
		}
	}
	return s
}
