package inbox

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/page"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
)

// An event is an entry of the audit log, as the pages tell of it.
type event struct{ store.Entry }

// events returns the newest before a Seq, or of all for 0. It returns one more than a page has, if there is more.
func (v *visit) events(filter store.Filter, before int64) (events []event, err error) {
	entries, err := v.reader.Latest(v.ctx, filter, before, perPage+1)
	for _, entry := range entries {
		events = append(events, event{entry})
	}
	return events, err
}

// deeds are the words for an act that counts, and for one that does not.
var deeds = map[gate.Verb][2]string{
	gate.Approve: {"approved", "approval refused"}, gate.Revoke: {"revoked", "revocation refused"}, gate.Reject: {"rejected", "rejection refused"},
	gate.Dismiss: {"review dismissed"}, gate.Close: {"closed"}, gate.Reopen: {"reopened"},
}

// What says what happened.
func (e event) What() string {
	switch words, isAct := deeds[gate.Verb(e.Action)]; {
	case isAct && e.Outcome == string(gate.Refused):
		return words[1]
	case isAct:
		return words[0]
	case e.Action == "decide":
		return e.Outcome
	case e.Action == "clear":
		return "tip cleared"
	}
	return e.Action + " " + e.Outcome
}

func (e event) Name() string { return nameOf(e.Subject) }

// Path returns that of the page of its subject, if it has one.
func (e event) Path() string {
	if e.Digest == "" || e.Subject == "" || e.Head == "" {
		return ""
	}
	return page.HoldPath(e.RepoID, e.Head, string(e.Subject))
}

type historyPage struct {
	frame
	Repos              permits
	Severities         []detectors.Severity
	Actions, GainKinds []string

	// Filter is as the form has it, and so are the fields that follow it.
	Filter       store.Filter
	Repo         int64
	Since, Until string
	IsFiltered   bool

	Charts []chart
	Events []event
	Older  string
}

func (v *visit) showHistory() (err error) {
	p := historyPage{
		Severities: store.Severities, Actions: store.Actions, GainKinds: detectors.GainKinds(),
		Repo: v.number("repo"), Since: v.field("since"), Until: v.field("until"), IsFiltered: v.r.URL.RawQuery != "",
		Filter: store.Filter{
			Person: strings.TrimPrefix(v.field("person"), "@"), Action: v.field("action"), Severity: detectors.Severity(v.field("severity")),
			Gain: detectors.Access{Kind: v.field("gain")}, Path: v.field("path"), Self: v.field("self") != "",
		},
	}
	filter, err := p.checkedFilter()
	if err != nil {
		return badFilter(err)
	}
	// The form's lists select only what is spelled as their options are.
	p.Filter.Action, p.Filter.Severity, p.Filter.Gain = filter.Action, filter.Severity, filter.Gain
	if p.Repos, err = v.permitsAmong(func(int64) bool { return true }); err != nil {
		return err
	}
	if filter.Repos = p.Repos.ids(); v.field("repo") != "" {
		if !slices.Contains(filter.Repos, p.Repo) {
			return errAbsent
		}
		filter.Repos = []int64{p.Repo}
	}
	var charting errgroup.Group
	charting.Go(func() error {
		first := firstWeek(time.Now())
		episodes, err := v.reader.Episodes(v.ctx, store.Filter{Repos: filter.Repos, Since: first}, false)
		p.Charts = chartsOf(episodes, first)
		return err
	})
	events, err := v.events(filter, v.number("before"))
	if err := cmp.Or(charting.Wait(), err); err != nil {
		return err
	}
	if p.Events = events; len(events) > perPage {
		p.Events, p.Older = events[:perPage], v.linkWith("before", events[perPage-1].Seq)
	}
	p.frame = v.frame("History", "history")
	return show(v, "history", p)
}

// checkedFilter takes in the whole of the last day.
func (p historyPage) checkedFilter() (filter store.Filter, err error) {
	if !isText(p.Filter.Person) || !isText(p.Filter.Path) {
		return filter, errors.New("it is not text")
	}
	if filter, err = p.Filter.Checked(); err == nil {
		filter.Since, err = dayAfter(p.Since, 0)
	}
	if err == nil {
		filter.Until, err = dayAfter(p.Until, 1)
	}
	return filter, err
}

// dayAfter returns the zero time for no date.
func dayAfter(date string, days int) (time.Time, error) {
	day, err := time.Parse(time.DateOnly, date)
	switch {
	case date == "":
		return time.Time{}, nil
	case err != nil:
		return day, fmt.Errorf("%q is no date such as 2026-10-31", date)
	}
	return day.AddDate(0, 0, days), nil
}
