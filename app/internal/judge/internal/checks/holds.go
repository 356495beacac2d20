package checks

import (
	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/judge/internal/crossings"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/layout"
)

// Holds keeps the details of the held verdicts, for those who list what waits. Its effects do not depend on each other.
func Holds(verdicts crossings.Verdicts) (list effects.List) {
	for _, v := range verdicts {
		// One that is released is still listed while it shares its check with one that is not.
		isBlocked := v.State == gate.Released && verdicts.Any(func(other crossings.Verdict) bool { return other.Check == v.Check && other.State == gate.Held })
		if (v.State == gate.Held || isBlocked) && !v.Hidden {
			list = append(list, effects.SaveHold(detailsOf(v)))
		}
	}
	return list
}

func detailsOf(v crossings.Verdict) store.HoldDetails {
	held, text := v.Report.Held(), detectors.Printable
	h := store.HoldDetails{
		Subject: v.Subject, Head: v.Head, Target: v.Target, Digest: v.Report.Digest, Check: v.Check,
		Title: text(v.Title), Author: v.AuthorLogin(), Headline: layout.Headline(held, text), Insists: sentence(v.Insistence), People: peopleOf(v),
		IsPolicyOnly: v.PolicyOnly(), Report: v.Report,
	}
	if len(held) > 0 {
		h.Severity = held[0].Severity
	}
	for _, need := range v.Needs {
		shown := store.HoldNeed{OfFloor: need.IsFloor, Rules: need.Approval, Met: need.Met}
		for _, act := range need.Approvals {
			shown.Given = append(shown.Given, act.Actor.Login)
		}
		h.Needs = append(h.Needs, shown)
	}
	for _, r := range rejectionsOf(v) {
		h.Rejections = append(h.Rejections, store.HoldRejection{Login: r.Login, Note: r.Note, IsEarlier: r.IsEarlier})
	}
	return h
}
