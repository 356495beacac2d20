package inbox

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/layout"
	"github.com/holdgate/holdgate/detectors/policy"
)

type holdPage struct {
	frame
	// Hold has only its names if IsWaiting is false.
	Hold      waiting
	IsWaiting bool
	// Latest is the last verdict, for one that does not wait.
	Latest event
	Rows   []row
	Events []event
	// History is the address of the rest of them, or "".
	History string

	// Signed is the visitor's act that has led here, or nil.
	Signed *gate.Act
	// TakesPasskey says that one would count, HasPasskey that the visitor has one, and TakesOthers that GitHub has ways too.
	TakesPasskey, HasPasskey, TakesOthers bool
	Obstacle                              string
	// MayTry is true if the visitor's approval may count.
	MayTry bool
	Mark   int64
}

func (v *visit) showHold() error {
	id, _ := strconv.ParseInt(v.r.PathValue("repo"), 10, 64)
	repo, err := v.permitFor(id)
	if err != nil {
		return err
	}
	subject, head := gate.Subject(v.field("subject")), v.r.PathValue("head")
	if !github.IsObjectID(head) || subject == "" || !isText(string(subject)) {
		return errAbsent
	}
	var p holdPage
	// The mark is read first, so that it covers nothing that the page does not.
	if p.Mark, err = v.store.LastAct(v.ctx, repo.ID); err != nil {
		return err
	}
	if p.Hold, p.IsWaiting, err = v.find(repo, subject, head); err != nil {
		return err
	}
	filter := store.Filter{Repos: []int64{repo.ID}, Subject: p.Hold.Subject}
	if number := p.Hold.Subject.PullNumber(); number != 0 {
		filter.Subject, filter.PullRequest = "", number
	}
	if p.Events, err = v.events(filter, 0); err != nil {
		return err
	}
	if len(p.Events) > perPage {
		p.Events = p.Events[:perPage]
		p.History = "?" + url.Values{"repo": {fmt.Sprint(repo.ID)}, "before": {fmt.Sprint(p.Events[perPage-1].Seq)}}.Encode()
	}
	if err := v.addFindings(&p); err != nil {
		return err
	}
	if p.Signed, err = v.ownAct(repo.ID, p.Hold.Subject, v.field("signed")); err != nil {
		return err
	} else if p.Signed != nil && p.Signed.Outcome == gate.Accepted && p.IsWaiting && !v.isCountedIn(p.Hold.About) {
		p.Signed = nil // it was for other changes, or has been revoked
	}
	if err := v.offerRelease(&p, repo); err != nil {
		return err
	}
	p.frame = v.frame(p.Hold.Title(), "inbox")
	return show(v, "hold", p)
}

// addFindings shows what waits or, if nothing does, what the last verdict was on.
func (v *visit) addFindings(p *holdPage) (err error) {
	var findings []detectors.Finding
	switch hold := &p.Hold; {
	case !p.IsWaiting:
		var verdicts []event
		if verdicts, err = v.events(store.Filter{Repos: []int64{hold.RepoID}, Subject: hold.Subject, Action: "decide"}, 0); len(verdicts) == 0 {
			return cmp.Or[error](err, errAbsent)
		}
		p.Latest, hold.Head = verdicts[0], verdicts[0].Head
		findings, err = v.reader.Report(v.ctx, hold.RepoID, p.Latest.Digest)
	case hold.Details != nil:
		var isCurrent bool
		if findings, isCurrent, err = v.reader.HeldFindings(v.ctx, hold.RepoID, hold.Details); !isCurrent {
			return cmp.Or[error](err, refusal{http.StatusConflict, "The held changes have just changed. Reload the page."})
		}
	}
	p.Rows = rowsOf(findings, p.Hold.RepoURL, p.Hold.Head)
	return err
}

// isText reports whether a database would take something as text.
func isText(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") }

// find returns a subject's hold at a commit or, if it has moved on, at its present one. A branch's hold passes to its pull request.
func (v *visit) find(repo permit, subject gate.Subject, head string) (hold waiting, isWaiting bool, err error) {
	all, err := v.waitingIn([]int64{repo.ID})
	hold = waiting{Hold: store.Hold{RepoID: repo.ID, RepoName: repo.Name, RepoURL: repo.URL, Subject: subject, Head: head}, About: &store.HoldDetails{}}
	for _, w := range all {
		if w.Subject == subject && (!isWaiting || w.Head == head) {
			hold, isWaiting = w, true
		}
	}
	isItsPull := func(w waiting) bool {
		return subject.Kind() == gate.PushKind && w.Subject.PullNumber() != 0 && w.Head == head
	}
	if i := slices.IndexFunc(all, isItsPull); !isWaiting && i >= 0 {
		return all[i], true, err
	}
	return hold, isWaiting, err
}

func (v *visit) offerRelease(p *holdPage, repo permit) error {
	needs := p.Hold.About.Lacking()
	if len(needs) == 0 {
		return nil
	}
	p.TakesOthers = slices.ContainsFunc(needs, func(need store.HoldNeed) bool {
		return slices.ContainsFunc(need.Rules.Methods, func(method policy.Method) bool { return method != policy.MethodPasskey })
	})
	forPasskey := needingPasskey(needs)
	found := v.obstacleTo(needs, p.Hold.About, repo)
	p.TakesPasskey, p.Obstacle = len(forPasskey) > 0, obstacles[found]
	// An admin may stand in for approvers who do not exist, which only the gate can tell.
	p.MayTry = v.obstacleTo(forPasskey, p.Hold.About, repo) == noObstacle || p.Hold.About.IsPolicyOnly && repo.level == github.Admin && found != hasApproved
	keys, err := v.ownPasskeys(store.Confirmed)
	p.HasPasskey = len(keys.credentials) > 0
	return err
}

func needingPasskey(needs []store.HoldNeed) []store.HoldNeed {
	return slices.DeleteFunc(slices.Clone(needs), func(need store.HoldNeed) bool { return !slices.Contains(need.Rules.Methods, policy.MethodPasskey) })
}

// A row is one change, in the words of package layout.
type row struct {
	detectors.Finding
	Place, Link, News, Others, Runs, Excerpt string
	Lines                                    []line
}

// A line is of a diff. Class colours it.
type line struct{ Class, Text string }

var lineClasses = map[byte]string{'+': "added", '-': "removed", '@': "hunk"}

func rowsOf(findings []detectors.Finding, repoURL, head string) (rows []row) {
	text := detectors.Printable
	for _, r := range layout.Rows(findings) {
		shown := row{
			Finding: r[0], Place: layout.Place(r[0]), Link: layout.Link(r[0], repoURL, head),
			News: r.Gains(text), Others: r.Others(text), Runs: r.Power(text), Excerpt: r.Evidence(),
		}
		for _, text := range r.Diff() {
			shown.Lines = append(shown.Lines, line{lineClasses[text[0]], text})
		}
		rows = append(rows, shown)
	}
	return rows
}
