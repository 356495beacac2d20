package deploys

import (
	"fmt"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/judge/internal/crossings"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/markdown"
)

// verdictsOn returns the state that decides on a deploy, or "", and the verdicts that hold it.
func (d Kind) verdictsOn(k *facts.Known, w Waiting) (_ gate.State, holding crossings.Verdicts) {
	deciding, state := d.Verdicts.Governing(), d.State
	if own := d.Verdicts.Where(func(v crossings.Verdict) bool { return v.Subject == w.Subject }); len(own) > 0 {
		deciding, state = append(own, deciding...), own[0].State
	} else if d.needsCrossing(k, w) {
		return "", nil
	}
	if state != gate.Held {
		return state, nil
	}
	return state, deciding.Where(func(v crossings.Verdict) bool { return v.State == gate.Held })
}

// refusal returns why a held deploy is to fail and not to wait, as Markdown, or "".
func (d Kind) refusal(w Waiting, holding crossings.Verdicts) string {
	for _, v := range holding {
		if len(v.RejectedBy) > 0 {
			return fmt.Sprintf("Rejected by %s. See the check %s on commit %.7s.", markdown.Code(v.RejectedBy[0].Actor.Login), markdown.Code(v.Check), v.Head)
		}
	}
	if len(holding) > 0 && d.isAbandoned(w) {
		return "The pull request was closed without being merged, while this deploy was held."
	}
	return ""
}

func (d Kind) isAbandoned(w Waiting) bool { return w.Abandoned && len(d.Verdicts.OfPulls()) == 0 }

// Note tells a deploy why it waits, once. That also shows whether it waits for this App or for some other rule.
func (d Kind) Note(k *facts.Known, w Waiting) effects.List {
	_, holding := d.verdictsOn(k, w)
	if len(holding) == 0 || w.Noted || d.refusal(w, holding) != "" {
		return nil
	}
	text := fmt.Sprintf("Held by holdgate until a person approves. See the check %s on commit %.7s.", markdown.Code(holding[0].Check), k.Head)
	return effects.List{effects.NoteDeploy{Deploy: w.Deploy, Subject: w.Subject, Text: text}}
}

// IsNeedless reports, once the notes are made, whether a held verdict would put up a new check for deploys of which none waits for it.
func (d Kind) IsNeedless(k *facts.Known, v crossings.Verdict) bool {
	own := slices.DeleteFunc(slices.Clone(d.Waiting), func(w Waiting) bool { return w.Subject != v.Subject })
	return len(own) > 0 && v.State == gate.Held && !isShown(k, v.Target) && !slices.ContainsFunc(own, func(w Waiting) bool {
		return !d.isAbandoned(w) && slices.ContainsFunc(k.Deploys(), func(left store.Deploy) bool { return left.Seq == w.Seq })
	})
}

// Answer approves or rejects a deploy, or leaves it waiting.
func (d Kind) Answer(k *facts.Known, w Waiting) effects.List {
	switch state, holding := d.verdictsOn(k, w); {
	case state.Clears():
		return effects.List{effects.Clearance{On: effects.GroundsOf(state), Passage: effects.ApproveDeploy{
			Deploy: w.Deploy, Subject: w.Subject, Text: "holdgate holds nothing back in this deploy, or it has been approved.",
		}}}
	case d.refusal(w, holding) != "":
		return effects.List{effects.RejectDeploy{Deploy: w.Deploy, Subject: w.Subject, Text: d.refusal(w, holding)}}
	}
	return nil
}
