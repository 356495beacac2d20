package approvals

import (
	"fmt"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/scans"
	"github.com/holdgate/holdgate/detectors/policy"
)

// Settle gives each pending act its outcome, in the order of arrival, and returns the history with those.
// It comes before every verdict, so nothing succeeds while a revocation is still to be looked at.
// against is what a reviewed commit is judged against.
func Settle(k *facts.Known, c gate.Case, people People, against scans.Baseline) (gate.History, effects.List) {
	var list effects.List
	c.History = slices.Clone(c.History)
	for i, act := range c.History {
		if act.Outcome == gate.Pending {
			c.History[i] = c.Settle(act, factsOf(k, c, people, against, act))
			list = append(list, effects.SettleAct{Crossing: c.Crossing, Act: c.History[i]})
		}
	}
	return c.History, list
}

// Close settles the acts on a closed subject, and ends its approvals even if the event that says so is lost.
func Close(k *facts.Known, c gate.Case) (gate.History, effects.List) {
	if c.History.AwaitsRevocation() {
		// The present rules rest on the cleared tip, which may depend on this revocation.
		c.Rules = k.LastRules()
	}
	history, list := Settle(k, c, People{}, scans.Baseline{})
	if len(history.Standing()) > 0 {
		list = append(list, effects.AddAct{Crossing: c.Crossing, Act: gate.Act{Kind: gate.Close, Ref: fmt.Sprint("seen after ", history.Mark())}})
	}
	return history, list
}

func factsOf(k *facts.Known, c gate.Case, people People, against scans.Baseline, act gate.Act) (found gate.Facts) {
	if found.CanWrite = c.NeedsFacts(act) && k.Access(act.Actor) >= github.Write; !found.CanWrite {
		return found
	}
	found.Role = roleOf(k, c, people, act)
	if act.Kind == gate.Approve && !c.NamesTarget(act) {
		found.ShownTarget = k.ShownTarget(c.Subject)
	}
	switch {
	case act.Method == policy.MethodButton:
		found.Shown = k.Shown(act.Claim)
	case act.Method == policy.MethodReview && github.IsObjectID(act.Claim):
		if report, exists := k.ReportIfAny(c.Rules, against, act.Claim); exists {
			found.Reviewed = report.Digest
		}
	}
	return found
}
