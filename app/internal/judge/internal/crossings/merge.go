package crossings

import (
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/judge/internal/tips"
	"github.com/holdgate/holdgate/detectors/policy"
)

// intoBranch is what pull requests and merge groups share.
type intoBranch struct{}

// CheckName implements Kind.
func (intoBranch) CheckName(c gate.Crossing, p *policy.Policy) string {
	return gate.CheckName(c.Target, c.Repo.DefaultBranch, p)
}

// askOfMerge compares a head with its target's tip: a pull request's own base.sha is some older one.
func askOfMerge(k *facts.Known, c gate.Crossing, authors []gate.Person) (q Question) {
	q.Authors, q.Against.Commit = authors, k.Tip(c.Target)
	if k.IsProtected(c.Target) {
		// The two differ if the head carries content of its target that is not cleared.
		r, toRun := k.Rules().ForAuthors(authors), tips.Baseline(k, c.Target, c.Head)
		q.GovernsRuns = k.Report(r, q.Against, c.Head).Digest == k.Report(r, toRun, c.Head).Digest
	}
	return q
}

// Conclude implements Kind. The groups in the target's queue are judged again when a release comes or goes, or a check turns to a hold.
func (intoBranch) Conclude(k *facts.Known, v Verdict) (Display, effects.List) {
	list := keepRelease(k, v)
	if last, shown := k.Checks(v.Head)[v.Check]; shown && last.State != gate.Held && v.State == gate.Held {
		list = append(list, effects.QueueGroups{Target: v.Target, Except: v.Subject})
	}
	return Display{}, list
}

// Group is the kind that holds the merge queue.
type Group struct{ intoBranch }

// Locate implements Kind.
func (Group) Locate(k *facts.Known, subject gate.Subject, history gate.History) (gate.Crossing, bool) {
	g := subject.Group()
	destroyed := slices.ContainsFunc(history, func(a gate.Act) bool { return a.Verb == gate.Close })
	return gate.Crossing{Repo: k.Repo(), Subject: g.Subject(), Open: !destroyed, Head: g.Head, Base: g.Base, Target: g.Base}, true
}

// Ask implements Kind.
func (Group) Ask(k *facts.Known, c gate.Crossing) Question {
	q := askOfMerge(k, c, nil)
	if k.Passes(k.Rules(), q.Against, c.Head) && !k.Rules().DependOnAuthors() {
		return q
	}
	if q.IsCovered, q.Authors = tips.InQueue(k, c, q.Against.Commit); q.IsCovered {
		q.Notes = []string{"All that is held in this merge group was approved in its pull requests."}
	} else {
		q.Notes = []string{"This merge group holds changes that were not approved, as they stand here, in its pull requests."}
	}
	return q
}

// End implements Kind. It keeps the group's release, which the push that merges it has yet to find.
func (Group) End(*facts.Known, gate.Crossing) effects.List { return nil }
