package deploys

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/judge/internal/approvals"
	"github.com/holdgate/holdgate/app/internal/judge/internal/crossings"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/judge/internal/runs"
	"github.com/holdgate/holdgate/app/internal/judge/internal/tips"
	"github.com/holdgate/holdgate/detectors/markdown"
	"github.com/holdgate/holdgate/detectors/policy"
)

// Kind is the kind of crossing that holds deploys, where no other crossing of their commit can release them.
type Kind struct {
	runs.Commit
	Waiting []Waiting
}

func checkName(environment string) string { return "holdgate: deploy " + environment }

func isShown(k *facts.Known, environment string) bool {
	_, shown := k.Checks(k.Head)[checkName(environment)]
	return shown
}

// needsCrossing is true only if nothing else can release a deploy, or it has had a crossing before.
func (d Kind) needsCrossing(k *facts.Known, w Waiting) bool {
	return w.Insistence.Insists() || d.State == "" || isShown(k, w.Environment)
}

// Subjects returns those of the deploys that need a crossing of their own.
func (d Kind) Subjects(k *facts.Known) (subjects []gate.Subject) {
	for _, w := range d.Waiting {
		if d.needsCrossing(k, w) {
			subjects = append(subjects, w.Subject)
		}
	}
	return subjects
}

// Locate implements crossings.Kind.
func (Kind) Locate(k *facts.Known, subject gate.Subject, _ gate.History) (gate.Crossing, bool) {
	key := subject.Deploy()
	return gate.Crossing{Repo: k.Repo(), Subject: key.Subject(), Open: true, Head: key.Head, Target: key.Environment}, true
}

// CheckName implements crossings.Kind.
func (Kind) CheckName(c gate.Crossing, _ *policy.Policy) string { return checkName(c.Target) }

// Ask implements crossings.Kind.
func (d Kind) Ask(k *facts.Known, c gate.Crossing) crossings.Question {
	waiting := slices.DeleteFunc(slices.Clone(d.Waiting), func(w Waiting) bool { return w.Subject != c.Subject })
	q := crossings.Question{People: peopleOf(k, waiting), Against: tips.OrphanBaseline(k)}
	if run, _, ofRun := strings.Cut(c.Subject.Deploy().Attempt, "."); ofRun {
		if q.Insistence.Cause = gate.RunWasInQuestion; len(waiting) > 0 {
			q.Insistence = waiting[0].Insistence
		}
		q.Notes = []string{"An approval here is for this attempt of workflow run " + markdown.Code(run) + ", and this environment."}
		return q
	}
	q.Notes = []string{"An approval here is for deploys of this commit to this environment."}
	if d.State == gate.Held {
		q.Insistence.Cause = gate.CommitIsHeld
	} else {
		q.IsCovered = d.State.Clears() || approvals.Cover(k, k.Rules().ForAuthors(q.Authors), q.Against, c.Head)
	}
	return q
}

// peopleOf returns those who had a hand in the commit, or started a run that waits.
func peopleOf(k *facts.Known, waiting []Waiting) (people approvals.People) {
	people.Authors = k.Pushers(gate.CommitSource(k.Head))
	for _, pull := range k.PullsHere() {
		if pull.State == "open" {
			people.Authors = append(people.Authors, pull.User.Person())
		}
	}
	for _, w := range waiting {
		people.Pushers = append(people.Pushers, w.run.Actor.Person())
		if k.IsFromFork(w.run) || !k.IsProtected(w.run.HeadBranch) {
			people.Authors = append(people.Authors, k.Pushers(k.SourceOf(w.run))...)
		}
	}
	return people
}

// Conclude implements crossings.Kind. The waiting deploys bring the subject back.
func (Kind) Conclude(k *facts.Known, v crossings.Verdict) (crossings.Display, effects.List) {
	return crossings.Display{Hidden: !isShown(k, v.Target) && v.State.Clears(), IsLast: true}, nil
}

// End implements crossings.Kind.
func (Kind) End(*facts.Known, gate.Crossing) effects.List { return nil }
