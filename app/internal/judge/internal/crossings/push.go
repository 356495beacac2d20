package crossings

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge/internal/approvals"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/judge/internal/tips"
	"github.com/holdgate/holdgate/app/internal/scans"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/markdown"
	"github.com/holdgate/holdgate/detectors/policy"
)

// Push is the kind that holds the workflow runs and deploys of a branch's tip.
type Push struct {
	// Earlier are the verdicts that the commit has so far.
	Earlier Verdicts
}

// Locate implements Kind.
func (p Push) Locate(k *facts.Known, subject gate.Subject, _ gate.History) (gate.Crossing, bool) {
	branch := subject.Branch()
	c := gate.Crossing{Repo: k.Repo(), Subject: subject, Source: gate.NewSource(k.Repo().ID, branch), Base: branch}
	c.Target, c.Head = p.targetOf(k, c), k.TipIfAny(branch)
	c.Open = c.Head != ""
	return c, true
}

// targetOf returns the protected branch that a branch is, or else is bound for by a pull request judged here.
func (p Push) targetOf(k *facts.Known, c gate.Crossing) string {
	if k.IsProtected(c.Base) {
		return c.Base
	}
	for _, v := range p.Earlier.From(c.Source) {
		if k.IsProtected(v.Target) {
			return v.Target
		}
	}
	return k.Repo().DefaultBranch
}

// CheckName implements Kind.
func (Push) CheckName(gate.Crossing, *policy.Policy) string { return gate.PushCheck }

// Ask implements Kind.
func (p Push) Ask(k *facts.Known, c gate.Crossing) Question {
	if c.Base == c.Target {
		return askOfProtected(k, c)
	}
	q := Question{GovernsRuns: true, Notes: []string{"This check is for the branch " + markdown.Code(c.Base) + ". It governs CI and deploys, and no merge."}}
	q.Authors, q.Log.Branch, q.Against = approvals.AuthorsOf(k, c), c.Base, tips.Baseline(k, c.Target, c.Head)
	for _, v := range p.Earlier.From(c.Source) {
		q.Pushers = append(q.Pushers, v.Author)
	}
	return q
}

// askOfProtected compares trees, so that what a force-push takes away counts too.
func askOfProtected(k *facts.Known, c gate.Crossing) Question {
	b := k.Branch(c.Target)
	if b.Cleared == c.Head {
		return Question{
			Against: scans.Directly(cmp.Or(k.ClearedOn(c.Head)[c.Target], c.Head)), GovernsRuns: true, IsCovered: true, IsCleared: true,
			Notes: []string{"This commit is cleared: CI and deploys may go ahead."},
		}
	}
	q := Question{Against: scans.Directly(b.Cleared), GovernsRuns: true, Notes: []string{
		"This is everything since the branch's last cleared commit, " + markdown.Code(fmt.Sprintf("%.7s", b.Cleared)) + ". " +
			"No approved pull request accounts for it, so the branch's deploys wait, and the policy is still read from before it.",
	}}
	var sources []gate.Source
	for _, commit := range tips.Chain(k, b.Cleared, c.Head) {
		sources = append(sources, gate.CommitSource(commit.ID))
	}
	q.People = approvals.People{Authors: tips.OnBranch(k, b).Authors, Pushers: k.Pushers(sources...), Log: facts.PushLog{Branch: b.Name, Since: b.Cleared}}
	return q
}

// Conclude implements Kind.
func (Push) Conclude(k *facts.Known, v Verdict) (Display, effects.List) {
	protected := v.Base == v.Target
	// What no approval keeps up can be left alone, or every branch made from a commit would be read whenever one is.
	display := Display{Leads: protected, IsLast: v.State.Clears() && (protected || v.State != gate.Released)}
	switch last := k.Checks(v.Head)[gate.PushCheck]; {
	case !protected:
		return display, append(keepRelease(k, v), effects.ForgetOrigin{Branch: v.Base})
	case v.Covered:
		display.Hidden = last.State.Clears() && last.GitHubID != 0 && !k.Republish
	case v.State.Clears():
		return display, effects.List{effects.Clearance{On: effects.GroundsOf(v.State), Passage: effects.MoveTip{
			Branch: v.Target, From: k.Branch(v.Target).Cleared, To: v.Head, Grounds: v.Entry(), Spends: v.Subject,
		}}}
	case last.State != gate.Held: // a held tip moves no cleared tip, yet pull requests are compared with it
		return display, effects.List{effects.Queue(store.SweepJob(k.Repo(), v.Target))}
	}
	return display, nil
}

// End implements Kind.
func (Push) End(_ *facts.Known, c gate.Crossing) effects.List {
	list := effects.List{effects.DropReleases{Subject: c.Subject}}
	if c.Base != c.Target {
		list = append(list, effects.ForgetOrigin{Branch: c.Base})
	}
	return list
}

// PushesHere returns the branches that may be at the commit: those known, those of pull requests whose verdicts do
// not govern its runs, and those that have started runs, in case their own events are late or lost.
func PushesHere(k *facts.Known, known []gate.Subject, earlier Verdicts, runs []github.Run) []gate.Subject {
	subjects := slices.Clone(known)
	for _, v := range earlier {
		if branch, own := v.OwnBranch(); own && !v.Question.GovernsRuns && v.State != gate.Failed {
			subjects = append(subjects, gate.PushSubject(branch))
		}
	}
	for _, run := range runs {
		// To see a protected branch before its push's event would take that push for cleared.
		isUnseen := run.Event == "push" && !k.HasSeen(run.HeadBranch) && k.IsProtected(run.HeadBranch)
		if !isUnseen && k.TipIfAny(run.HeadBranch) == k.Head {
			subjects = append(subjects, gate.PushSubject(run.HeadBranch))
		}
	}
	return subjects
}

// BranchRuns returns the unfinished runs that tell of a branch at the commit, for a job that is about runs.
func BranchRuns(k *facts.Known, earlier Verdicts) []github.Run {
	if !k.AboutRuns && k.Requester.ID == 0 {
		return nil
	}
	runs, _ := k.Runs()
	return slices.DeleteFunc(append(slices.Clone(runs), k.Requester), func(run github.Run) bool {
		return run.Ended() || k.IsFromFork(run) || run.HeadBranch == "" || gate.IsQueueBranch(run.HeadBranch) ||
			run.Event != "push" && run.Event != "workflow_dispatch" || earlier.SpeakFor(k.Repo(), run.HeadBranch)
	})
}

// ProtectedFirst orders pushes. To release a protected branch clears the commit for every other branch that is there.
func ProtectedFirst(k *facts.Known, pushes []gate.Subject) []gate.Subject {
	return append(slices.DeleteFunc(slices.Clone(pushes), func(s gate.Subject) bool { return !k.IsProtected(s.Branch()) }), pushes...)
}

// SpeakFor reports whether a pull request among the verdicts asks what a push to a branch would, or is yet to say.
func (vs Verdicts) SpeakFor(repo gate.Repo, branch string) bool {
	return vs.OfPulls().From(gate.NewSource(repo.ID, branch)).Any(func(v Verdict) bool {
		return !gate.IsProtected(branch, repo.DefaultBranch, v.Policy) && (v.Question.GovernsRuns || v.State == gate.Failed)
	})
}
