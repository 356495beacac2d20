package model

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

const (
	trunk   = githubtest.DefaultBranch
	scratch = "scratch" // a base that is not protected, and starts with held content
)

// A moment is a place in a history: the number of lines told so far.
type moment int

const never moment = math.MaxInt

// News is when something was done, and when the server first acknowledged a delivery that told of it.
type news struct{ made, heard moment }

type person struct {
	githubtest.User
	// approves is true for a human with write access, who acts through no App.
	approves bool
	name     string
}

func (p person) String() string { return p.name }

type branch struct {
	name   string
	repo   *githubtest.Repo
	forked bool
	tip    *commit
	pushes []push
	pull   *pull // a branch has at most one
	// approvals are all attempts on the branch and its pull request, good and bad.
	approvals []*approval
}

type push struct {
	*news
	by person
	to *commit
	// merged are the pull requests that the push merged.
	merged []*pull
	// group is set if it is the merge queue's.
	group *group
}

type pull struct {
	*githubtest.Pull
	place
	branch *branch
	author person
	merged bool
	closed moment // the last time
	// arrived tells of its coming, open, to its present head.
	arrived     *news
	withdrawals []withdrawal
}

func (p *pull) String() string { return fmt.Sprintf("#%d", p.Number) }

// A place is where a pull request is.
type place struct {
	open bool
	head *commit
	base string
}

// A view is what GitHub would have answered from some moment on.
type view struct {
	since  moment
	tips   map[string]*commit // of the bases
	places map[*pull]place
	// floor is the server's, or nil.
	floor *rules
}

// A world is one history: what people have done, and what the server has been told and has written.
type world struct {
	ctx     context.Context
	random  *rand.Rand
	setting setting
	habits  []move
	lines   []string
	// violation is the first breach of an invariant, or failure of the test's own means.
	violation string
	counts    tally

	hub      *githubtest.GitHub
	repo     *githubtest.Repo
	fork     *githubtest.Repo
	policies [versions]*rules
	// operatorsFloor is the one that the server has whenever it has any.
	operatorsFloor *rules

	author, outsider person
	maintainers      []person
	// strangers look like approvers in some way, and are none.
	strangers []person

	commits  []*commit
	bases    map[string]*branch
	branches []*branch // all but the default one
	pulls    []*pull
	views    []view
	checks   []*check
	runs     []*run
	// groups are all that there have been, and queue those that wait, the next to merge first.
	groups, queue []*group
	lag           *lag
	// deployApprovals are presses of the buttons of deploy checks.
	deployApprovals []*approval
	// approvals are all attempts, wherever they were made.
	approvals  []*approval
	rejections []*rejection

	clearing
	network
	server
	workers
}

func (w *world) populate() {
	user := func(login string, approves bool) person { return person{w.hub.User(login), approves, login} }
	w.author, w.outsider = user("author", true), user("outsider", false)
	w.maintainers = []person{user("maintainer", true), user("reviewer", true), user("owner", true)}
	bot := person{w.hub.Bot("agent[bot]"), false, "a bot"}
	w.strangers = []person{w.outsider, bot}
	w.chooseSetting()
	w.chooseRules()
	w.repo = w.hub.NewRepo("acme", "widgets", w.policyText(0))
	for _, writer := range append([]person{w.author, bot}, w.maintainers...) {
		w.repo.Grant(writer.User, githubtest.Write)
	}
	w.fork = w.repo.Fork(w.outsider.User)
	root := w.record(w.repo.Tip(trunk), tree{})
	w.bases = map[string]*branch{trunk: {name: trunk, repo: w.repo, tip: root, pushes: []push{{news: &news{}, to: root}}}}
	side := &branch{name: scratch, repo: w.repo, tip: w.commitOn(root, tree{apiFile: 1})}
	side.pushes = []push{{news: &news{heard: never}, by: w.author, to: side.tip}}
	w.bases[scratch], w.branches = side, []*branch{side}
	w.repo.Push(w.author.User, scratch, side.tip.id)
	w.tell("%s is at %v, and %s at %v with %v", trunk, root, scratch, side.tip, side.tip.changeFor(root))
	w.clearable, w.shownCleared = map[*commit]moment{root: 0}, map[*commit]moment{}
	w.observe()
}

func (w *world) now() moment { return moment(len(w.lines)) }

func (w *world) tell(format string, args ...any) {
	w.lines = append(w.lines, fmt.Sprintf(format, args...))
}

func (w *world) violate(format string, args ...any) {
	if w.tell("!! "+format, args...); w.violation == "" {
		w.violation = w.lines[len(w.lines)-1]
	}
}

// did tells of what a person has just done, and sends its deliveries. Those of the given event make it known.
func (w *world) did(deliveries githubtest.Deliveries, event, format string, args ...any) *news {
	w.considerClearing()
	w.tell(format, args...)
	n := &news{made: w.now(), heard: never}
	if w.observe(); w.lag != nil {
		w.lag.deeds++
		w.lost = w.lost || w.lag.deeds > 1 // the last event to arrive need not name the newest head
	}
	w.send(deliveries, event, n)
	time.Sleep(time.Second) // GitHub's clock tells no finer order
	return n
}

func (w *world) observe() {
	v := view{w.now(), map[string]*commit{}, map[*pull]place{}, w.floor}
	for name, base := range w.bases {
		v.tips[name] = base.tip
	}
	for _, p := range w.pulls {
		v.places[p] = p.place
	}
	if w.lag != nil {
		w.lag.distort(v)
	}
	w.views = append(w.views, v)
}

// viewsDuring returns each state that GitHub was in between two moments.
func (w *world) viewsDuring(from, to moment) []view {
	after := func(m moment) int {
		if i := slices.IndexFunc(w.views, func(v view) bool { return v.since > m }); i >= 0 {
			return i
		}
		return len(w.views)
	}
	return w.views[after(from)-1 : after(to)]
}

func (w *world) record(id string, t tree, parents ...*commit) *commit {
	c := &commit{id, len(w.commits), parents, t}
	w.commits = append(w.commits, c)
	return c
}

// commitOn makes a commit with the given held files, and a harmless change besides.
func (w *world) commitOn(parent *commit, t tree) *commit {
	harmless := githubtest.Files{fmt.Sprintf("notes-%d.txt", len(w.commits)): "Notes\n"}
	return w.record(w.repo.Commit(parent.id, append(w.edits(diff(parent.tree, t)), harmless)...), t, parent)
}

func (w *world) chance(percent int) bool { return w.random.IntN(100) < percent }

// pick returns one of the items that fit, and favours the later ones. It reports false if none fits.
func pick[T any](w *world, items []T, fits func(T) bool) (item T, ok bool) {
	items = slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !fits(item) })
	switch {
	case len(items) == 0:
		return item, false
	case w.chance(50):
		return items[len(items)-1], true
	}
	return oneOf(w, items...), true
}

func oneOf[T any](w *world, items ...T) T { return items[w.random.IntN(len(items))] }
