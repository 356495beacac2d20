package approvals

import (
	"fmt"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/scans"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
)

// Settle gives each pending act its outcome, in the order of arrival, and returns the case as it then stands.
// It comes before every verdict, so nothing succeeds while a revocation is still to be looked at.
// against is what a reviewed commit is judged against.
func Settle(k *facts.Known, c gate.Case, people People, against scans.Baseline) (_ gate.Case, list effects.List) {
	c.History = slices.Clone(c.History)
	for i, act := range c.History {
		if act.Outcome != gate.Pending {
			continue
		}
		found := factsOf(k, c, people, against, act)
		act = c.Settle(act, found)
		s := effects.SettleAct{Crossing: c.Crossing, Act: act, Lifts: c.LiftedBy(act, found), Entry: store.ActEntry(c.Crossing, act)}
		if act.Verb == gate.Reject {
			s.Rejects = c.RejectionsBy(act, found, people.all(k))
		}
		if s.Entry.Author, s.Entry.BySelf = people.AuthorLogin(c.Crossing), c.IsOwn(act.Actor, found.Role); c.Open && act.Digest == c.Report.Digest {
			s.Entry.Report = c.Report
		}
		c.History[i], list = act, append(list, s)
		c.Rejections = slices.DeleteFunc(slices.Concat(c.Rejections, s.Rejects), func(r gate.Rejection) bool {
			return slices.ContainsFunc(s.Lifts, func(lifted gate.Rejection) bool { return lifted.Seq == r.Seq && lifted.Digest == r.Digest })
		})
	}
	return c, list
}

// Close settles the acts on a closed subject, and ends its approvals even if the event that says so is lost.
func Close(k *facts.Known, c gate.Case) (gate.History, effects.List) {
	if c.History.AwaitsRevocation() {
		// The present rules rest on the cleared tip, which may depend on this revocation.
		c.Rules = k.LastRules()
	}
	c, list := Settle(k, c, People{Pushers: k.Pushers(c.Source, gate.Source(c.Subject))}, scans.Baseline{})
	history := c.History
	if len(history.InForce()) > 0 {
		list = append(list, effects.AddAct{Crossing: c.Crossing, Act: gate.Act{Verb: gate.Close, Ref: fmt.Sprint("seen after ", history.Mark())}})
	}
	return history, list
}

func factsOf(k *facts.Known, c gate.Case, people People, against scans.Baseline, act gate.Act) (found gate.Facts) {
	if found.CanWrite = c.NeedsFacts(act) && k.Access(act.Actor) >= github.Write; !found.CanWrite {
		return found
	}
	found.Role, found.IsAdmin = roleOf(k, c, people, act), k.Access(act.Actor) == github.Admin
	if act.Verb == gate.Approve && !c.NamesTarget(act) {
		found.ShownTarget = k.ShownTarget(c.Subject)
	}
	switch {
	case act.Method == policy.MethodButton:
		found.Shown = k.Shown(act.Claim)
	case act.Method == policy.MethodPasskey:
		found.Shown = act.SignedFor()
	case act.Verb == gate.Reject:
		found.Shown = k.ShownAt(c.Subject, act)
	case act.Method == policy.MethodReview && github.IsObjectID(act.Claim):
		if report, exists := k.ReportIfAny(c.Rules, against, act.Claim); exists {
			found.Reviewed = report.Digest
		}
	}
	return found
}
