package crossings

import (
	"errors"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/judge/internal/approvals"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/store"
)

// A Verdict is the decision on one crossing.
type Verdict struct {
	gate.Case
	gate.Decision
	Question Question
	Display
	// Check names the check run that shows it.
	Check string
	// Err is why the state is gate.Failed.
	Err error
}

// Display is how a verdict is shown.
type Display struct {
	// Hidden is true if the check has nothing to add to what the commit shows already.
	Hidden bool
	// Leads puts a verdict before others that share its check and its state.
	Leads bool
	// IsLast is true if the subject need not be looked at when another at the commit is.
	IsLast bool
}

// Decide scans an open crossing, settles its pending acts, and has package gate decide.
func Decide(k *facts.Known, kind Kind, c gate.Case, q Question) (Verdict, effects.List) {
	c.Rules, c.Covered, c.Insistence = k.Rules().ForAuthors(q.Authors), q.IsCovered, q.Insistence
	if !q.Discussed {
		c.Rules = c.Undiscussed()
	}
	c.Report = k.Report(c.Rules, q.Against, c.Head)
	if !q.IsCleared {
		c.Rejections = k.Rejections()
	}
	var concluding effects.List
	c, settling := approvals.Settle(k, c, q.People, q.Against)
	v := Verdict{Case: c, Decision: c.Decide(approvals.Roles(k, c, q.People)), Question: q, Check: kind.CheckName(c.Crossing, c.Policy)}
	v.Display, concluding = kind.Conclude(k, v)
	return v, append(settling, concluding...)
}

// Failed returns the verdict as it stands after an error.
func (v Verdict) Failed(err error) Verdict {
	v.Decision, v.Report, v.Display, v.Err = gate.Decision{State: gate.Failed}, nil, Display{}, err
	return v
}

// AuthorLogin returns whose work the crossing is, or "".
func (v Verdict) AuthorLogin() string { return v.Question.AuthorLogin(v.Crossing) }

// Entry describes the verdict for the audit log.
func (v Verdict) Entry() store.Entry {
	entry := store.EntryOn(v.Crossing, "decide", string(v.State))
	entry.Author, entry.BySelf, entry.Report = v.AuthorLogin(), v.BySelf, v.Report
	var named []string
	for _, act := range v.Approvals {
		entry.Approvers, named = append(entry.Approvers, act.Actor.Login), append(named, act.Actor.Login+" ("+string(act.Method)+")")
	}
	if v.ByStandIn {
		named = append(named, "with an admin standing in for approvers who do not exist")
	}
	if len(v.Approvals) > 0 {
		entry.Reason = "approved by " + strings.Join(named, ", ")
	}
	if v.Report != nil {
		entry.Digest = v.Report.Digest
	}
	return entry
}

// keepRelease records what stands approved at a commit, for the merges and deploys that come after its subject has left it.
func keepRelease(k *facts.Known, v Verdict) effects.List {
	switch {
	case v.State == gate.Released && len(v.Approvals) > 0 && k.IsProtected(v.Target):
		return effects.List{effects.Clearance{On: effects.GroundsOf(v.State), Passage: effects.SaveRelease{
			Subject: v.Subject, Head: v.Head, Target: v.Target, Mark: v.History.Mark(), Findings: gate.HeldIDs(v.Report),
		}}}
	case v.State == gate.Held:
		return effects.List{effects.DropReleases{Subject: v.Subject, Head: v.Head}}
	}
	return nil
}

// Verdicts are those of one commit.
type Verdicts []Verdict

// Where returns those for which keep is true.
func (vs Verdicts) Where(keep func(Verdict) bool) Verdicts {
	return slices.DeleteFunc(slices.Clone(vs), func(v Verdict) bool { return !keep(v) })
}

// Any reports whether is is true of one of them.
func (vs Verdicts) Any(is func(Verdict) bool) bool { return slices.ContainsFunc(vs, is) }

// OfPulls returns those of pull requests.
func (vs Verdicts) OfPulls() Verdicts {
	return vs.Where(func(v Verdict) bool { return v.Subject.PullNumber() != 0 })
}

// From returns those whose content comes from a branch.
func (vs Verdicts) From(source gate.Source) Verdicts {
	return vs.Where(func(v Verdict) bool { return v.Source == source })
}

// Governing returns those that also decide on the commit's workflow runs and deploys.
func (vs Verdicts) Governing() Verdicts {
	return vs.Where(func(v Verdict) bool { return v.Question.GovernsRuns })
}

// Strictest returns the strictest of their states, or "" if there are none.
func (vs Verdicts) Strictest() (strictest gate.State) {
	for _, v := range vs {
		if v.State.Strictness() > strictest.Strictness() {
			strictest = v.State
		}
	}
	return strictest
}

// Err joins the causes of those that have failed.
func (vs Verdicts) Err() (err error) {
	for _, v := range vs {
		err = errors.Join(err, v.Err)
	}
	return err
}
