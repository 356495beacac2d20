package inbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/page"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
)

// A waiting is a hold as the pages tell of it.
type waiting struct {
	store.Hold
	// About is never nil. It is empty for a hold whose details are not known.
	About *store.HoldDetails
	// Deploys wait for it.
	Deploys []store.WaitingRun
}

// waitingIn returns what waits in some repositories, or for nil in all, the worst and then the oldest first.
func (v *visit) waitingIn(repos []int64) ([]waiting, error) {
	found, err := v.reader.Waiting(v.ctx, repos)
	if err != nil {
		return nil, err
	}
	all := make([]waiting, len(found.Holds))
	for i, hold := range found.Holds {
		all[i] = waiting{Hold: hold, About: cmp.Or(hold.Details, &store.HoldDetails{})}
	}
	for _, run := range found.Runs {
		if i := found.HoldOf(run); i >= 0 {
			all[i].Deploys = append(all[i].Deploys, run)
		}
	}
	slices.SortStableFunc(all, func(a, b waiting) int {
		return cmp.Or(cmp.Compare(rank(b.About.Severity), rank(a.About.Severity)), a.Since.Compare(b.Since))
	})
	return all, nil
}

func rank(severity detectors.Severity) int { return slices.Index(store.Severities, severity) }

func (w waiting) Path() string { return page.HoldPath(w.RepoID, w.Head, string(w.Subject)) }

func (w waiting) Name() string { return nameOf(w.Subject) }

func (w waiting) Title() string {
	return cmp.Or(w.About.Title, strings.ToUpper(w.Name()[:1])+w.Name()[1:])
}

// Headline says what is new, or else why it waits.
func (w waiting) Headline() string {
	switch {
	case w.State == gate.Failed:
		return "It could not be judged. The server keeps trying, and its check has the cause."
	case w.IsApproved():
		return "It is approved, but shares its check with another that is not."
	case w.Details == nil:
		return "Its check on GitHub says why. Press Re-run there to see that here too."
	}
	return cmp.Or(w.About.Headline, w.Insists(), "These changes have been rejected.")
}

// Insists is without the marks of the check's Markdown.
func (w waiting) Insists() string {
	return strings.NewReplacer("**", "", "`", "").Replace(w.About.Insists)
}

// IsApproved reports whether it waits only for another that shares its check.
func (w waiting) IsApproved() bool { return len(w.About.Needs) > 0 && len(w.About.Lacking()) == 0 }

// nameOf names a subject within its repository.
func nameOf(subject gate.Subject) string {
	switch subject.Kind() {
	case gate.PullKind:
		return fmt.Sprint("pull request #", subject.PullNumber())
	case gate.PushKind:
		return "push to " + detectors.Printable(subject.Branch())
	case gate.GroupKind:
		return "merge group for " + detectors.Printable(subject.Group().Base)
	case gate.DeployKind:
		name := "deploy to " + detectors.Printable(subject.Deploy().Environment)
		if run := subject.Deploy().Run(); run != 0 {
			return fmt.Sprint(name, ", by run ", run)
		}
		return name
	}
	return "commit"
}

// An obstacle is why the visitor's approval would not help. The pages only foresee it: the gate decides.
type obstacle int

// These are in the order in which they are worth telling, where needs differ.
const (
	noObstacle obstacle = iota
	hasApproved
	isOwnChange
	isRejected
	isNotListed
)

var obstacles = map[obstacle]string{
	hasApproved: "You have approved this. It waits for someone else.",
	isOwnChange: "You wrote or pushed to this change, so someone else must approve it.",
	isRejected:  "It stays held until whoever rejected it approves, or an admin who may approve and had no hand in it.",
	isNotListed: "You are not among those who can approve this.",
}

// obstacleTo returns the least obstacle to meeting any of some needs.
func (v *visit) obstacleTo(needs []store.HoldNeed, hold *store.HoldDetails, in permit) obstacle {
	isOwn, least := slices.ContainsFunc(hold.People, v.is), isNotListed
	mayLift := in.level == github.Admin && !isOwn || slices.ContainsFunc(hold.RejectedBy(), v.is)
	followsOthersNo := slices.ContainsFunc(hold.Rejections, func(r store.HoldRejection) bool { return r.IsEarlier && !v.is(r.Login) })
	for _, need := range needs {
		switch {
		case !v.isListed(in.Repo, need.Rules):
		case isOwn && (!gate.LetsSelf(need.Rules) || followsOthersNo):
			least = min(least, isOwnChange)
		case hold.IsRejected() && !mayLift:
			least = min(least, isRejected)
		case !hold.IsRejected() && slices.ContainsFunc(need.Given, v.is):
			least = min(least, hasApproved)
		default:
			return noObstacle
		}
	}
	return least
}
