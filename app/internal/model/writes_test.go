package model

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

const (
	pushCheck   = "holdgate: push"
	deployCheck = "holdgate: deploy production"
)

func checkFor(base string) string {
	if base == trunk {
		return "holdgate"
	}
	return "holdgate (" + base + ")"
}

// A check is a check run, as someone who reads it understands it.
type check struct {
	githubtest.CheckRun
	commit *commit
	// branch is the one that it speaks of, by itself or for its pull request. It is nil for the check of a deploy or a merge group.
	branch *branch
	group  *group
	ofPull bool
	// run is set for a deploy's check that speaks of one run.
	run string
	// shows is the held content on its page: one change, unless the world leaves that in doubt.
	shows             []grant
	jobStart, written moment
	// challenge is what a passkey was asked to sign when it appeared.
	challenge gate.Shown
}

func (c *check) String() string { return fmt.Sprintf("%q of line %d", c.Name, c.written) }

// base returns the branch that a pull request's check guards.
func (c *check) base() string {
	if c.Name == checkFor(scratch) {
		return scratch
	}
	return trunk
}

// received holds a write that has reached GitHub to the first invariant.
func (w *world) received(address string, body []byte) {
	dir, action := path.Split(address)
	var r *run
	if i := slices.IndexFunc(w.runs, func(r *run) bool { return path.Base(dir) == strconv.FormatInt(r.ID, 10) }); i >= 0 {
		r = w.runs[i]
	}
	var fields struct {
		githubtest.CheckRun
		State string `json:"state"`
	}
	if err := json.Unmarshal(body, &fields); err != nil && len(body) > 0 {
		w.violate("the server's write to %s is not JSON: %v", address, err)
	}
	switch {
	case action == "check-runs":
		shown, _ := w.repo.Check(fields.HeadSHA, fields.Name)
		w.published(w.read(shown))
	case path.Base(dir) == "check-runs":
		w.violate("the server changes a check run, which the oracle cannot follow")
	case r == nil:
	case action == "rerun" || action == "approve":
		w.tell("    the server starts %v again", r)
		if w.counts[rerun]++; !w.underSomeRegime(func(in regime) bool { return w.mayRun(r.commit, question{under: in}) }) {
			w.violate("%v is started again without approval", r)
		}
	case fields.State == string(githubtest.Admitted):
		w.tell("    the server lets %v deploy", r)
		if w.counts[deployApproval]++; !w.underSomeRegime(func(in regime) bool { return w.mayDeploy(r.commit, path.Base(dir), in) }) {
			w.violate("%v is let deploy without approval", r)
		}
	case strings.HasSuffix(action, "cancel"):
		w.tell("    the server cancels %v", r)
		w.counts[cancellation]++
	}
}

// read takes from the check's external id only what its page says in words: which pull request, group, branch or run it is about.
func (w *world) read(shown githubtest.CheckRun) *check {
	c := &check{CheckRun: shown, jobStart: w.jobStart}
	c.commit = w.commits[slices.IndexFunc(w.commits, func(c *commit) bool { return c.id == shown.HeadSHA })]
	_, subject, _ := strings.Cut(shown.ExternalID, ":")
	switch kind, key, _ := strings.Cut(subject, "/"); kind {
	case "pull":
		number, _ := strconv.Atoi(key)
		c.branch, c.ofPull = w.pulls[number-1].branch, true
		for _, v := range w.viewsDuring(w.jobStart, never) {
			w.mayShow(c, c.commit.changeFor(v.tips[c.base()]))
		}
	case "group":
		c.group, subject = w.groups[slices.IndexFunc(w.groups, func(g *group) bool { return g.step().to == c.commit })], "its group"
		for _, start := range w.startsDuring(c.group, w.jobStart) {
			w.mayShow(c, diff(start.tree, c.commit.tree))
		}
	case "push":
		if c.branch = w.bases[key]; c.branch == nil {
			c.branch = w.branches[slices.IndexFunc(w.branches, func(b *branch) bool { return b.name == key })]
		}
		c.shows = w.onward(c)
	default:
		c.run, _, _ = strings.Cut(strings.Split(key, ":")[1], ".")
		c.shows, subject = w.onward(c), "a deploy"
	}
	w.tell("    the server sets %q on %v to %s%s, for %s", c.Name, c.commit, c.Conclusion, strings.TrimPrefix(c.Status, "completed"), subject)
	if c.written = w.now(); w.setting.passkeys {
		c.challenge = w.challengeFor(c)
	}
	w.checks = append(w.checks, c)
	return c
}

// mayShow adds to what a check can be showing: all that holds of a change, under each regime that its job may have found.
func (w *world) mayShow(c *check, whole change) {
	for _, r := range w.regimesDuring(w.jobStart, never) {
		c.shows = append(c.shows, grant{c.base(), r.holds(whole)})
	}
}

// onward returns what the check of a push or a deploy can be showing: its commit against a tip of the default branch, in the files that it names.
func (w *world) onward(c *check) (shows []grant) {
	for _, tip := range w.bases[trunk].pushes {
		for _, r := range w.regimesDuring(w.jobStart, never) {
			if content := r.holds(diff(tip.to.tree, c.commit.tree)); content.isNamedIn(c.Output.Summary+c.Output.Text, r.own) {
				shows = append(shows, grant{trunk, content})
			}
		}
	}
	return shows
}

func (w *world) published(c *check) {
	if !c.Passes() {
		return
	}
	allowed := w.underSomeRegime(func(r regime) bool {
		switch {
		case c.Name == pushCheck:
			return w.mayRun(c.commit, question{under: r})
		case c.Name == deployCheck:
			return w.mayDeploy(c.commit, c.run, r)
		case c.Name != checkFor(c.base()):
			return false
		case c.group != nil:
			return w.mayPassGroup(c.group, w.jobStart, r, true)
		}
		return w.mayMerge(c.commit, c.base(), r)
	})
	if c.branch == w.bases[trunk] {
		_, allowed = w.clearable[c.commit]
		w.sawCleared(c.commit)
	}
	if !allowed {
		w.violate("%q succeeds on %v without approval", c.Name, c.commit)
	}
	needed := c.Name == checkFor(c.base()) && !slices.Contains(c.shows, grant{target: c.base()})
	w.counts.addIf(release, needed)
	w.counts.addIf(groupRelease, needed && c.group != nil)
	w.counts.addIf(floorRelease, needed && w.floor != nil)
}
