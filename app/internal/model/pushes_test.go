package model

import (
	"fmt"
	"slices"

	"github.com/holdgate/holdgate/fixtures/githubtest"
	"github.com/holdgate/holdgate/webhook"
)

func isOpen(p *pull) bool { return p.open }

// altered returns a tree with one held file added, changed or removed.
func (w *world) altered(t tree) tree {
	if w.setting.policies && w.chance(25) {
		return w.alteredIn(t, policyFile)
	}
	return w.alteredIn(t, oneOf(w, apiFile, webFile))
}

func (w *world) alteredIn(t tree, file int) tree {
	t[file] = (t[file] + 1 + w.random.IntN(versions-1)) % versions
	return t
}

// nextCommit returns a new child of a commit, which has the given chance of changing something held.
func (w *world) nextCommit(parent *commit, percent int) *commit {
	if w.chance(percent) {
		return w.commitOn(parent, w.altered(parent.tree))
	}
	return w.commitOn(parent, parent.tree)
}

func (w *world) pusherOf(b *branch) person {
	switch {
	case w.chance(20):
		return oneOf(w, w.maintainers...)
	case b.forked:
		return w.outsider
	}
	return w.author
}

func (w *world) push(by person, b *branch, to *commit) {
	if b.name == trunk {
		w.cutQueue(0)
		w.mayLag(b)
		w.moveTrunk(b.repo.Push(by.User, b.name, to.id), push{by: by, to: to})
		return
	}
	w.cutQueue(w.placeInQueue(b.pull))
	w.mayLag(b)
	sent := b.repo.Push(by.User, b.name, to.id)
	b.tip = to
	follows := b.pull != nil && b.pull.open
	if follows {
		b.pull.head = to
	}
	n := w.did(sent, webhook.EventPullRequest, "%v pushes %v (on %v, files %v) to %s", by, to, to.parents, to.tree, b.name)
	if b.pushes = append(b.pushes, push{news: n, by: by, to: to}); follows {
		b.pull.arrived = n
	}
}

// moveTrunk records a push or a merge, which is of several steps if it is the queue's. GitHub takes for merged each pull request whose head arrives.
func (w *world) moveTrunk(sent githubtest.Deliveries, steps ...push) {
	b, last := w.bases[trunk], &steps[len(steps)-1]
	var merged []*pull
	for _, step := range steps {
		merged = append(merged, step.merged...)
	}
	for _, p := range w.pulls {
		if p.open && p.base == trunk && last.to.contains(p.head) && !b.tip.contains(p.head) && !slices.Contains(merged, p) {
			merged, last.merged = append(merged, p), append(slices.Clone(last.merged), p)
		}
	}
	for _, p := range merged {
		p.open, p.merged = false, true
	}
	b.tip = last.to
	n := w.did(sent, webhook.EventPush, "%v moves %s to %v (on %v, files %v), merging %v", last.by, trunk, b.tip, b.tip.parents, b.tip.tree, merged)
	for _, step := range steps {
		step.news = n
		b.pushes = append(b.pushes, step)
	}
}

func (w *world) startBranch() bool {
	const most = 5
	if len(w.branches) >= most {
		return false
	}
	b := &branch{name: fmt.Sprint("topic-", len(w.branches)), repo: w.repo}
	if w.chance(30) {
		b.name, b.repo, b.forked = fmt.Sprint("fork-", len(w.branches)), w.fork, true
	}
	start := w.bases[trunk].tip
	other, exists := pick(w, w.pulls, isOpen)
	switch {
	case exists && w.chance(35):
		start = other.head
	case exists && w.chance(20):
		start = w.nextCommit(other.head, 50)
	case w.chance(15):
		start = w.nextCommit(w.bases[scratch].tip, 40)
	default:
		start = w.nextCommit(start, 85)
	}
	w.branches = append(w.branches, b)
	if w.push(w.pusherOf(b), b, start); b.forked || w.chance(80) {
		w.open(b)
	}
	return true
}

func (w *world) openPull() bool {
	b, ok := pick(w, w.branches, func(b *branch) bool { return b.pull == nil && b.name != scratch })
	if ok {
		w.open(b)
	}
	return ok
}

func (w *world) open(b *branch) {
	p := &pull{place: place{true, b.tip, trunk}, branch: b, author: w.pusherOf(b)}
	if w.chance(12) {
		p.base = scratch
	}
	var sent githubtest.Deliveries
	p.Pull, sent = b.repo.Open(p.author.User, b.name, p.base)
	b.pull, w.pulls = p, append(w.pulls, p)
	p.arrived = w.did(sent, webhook.EventPullRequest, "%v opens %v from %s into %s", p.author, p, b.name, p.base)
}

func (w *world) liveBranch() (*branch, bool) {
	return pick(w, w.branches, func(b *branch) bool { return b.name != scratch && (b.pull == nil || !b.pull.merged) })
}

func (w *world) pushCommit() bool {
	b, ok := w.liveBranch()
	switch {
	case !ok:
	case w.chance(25): // back to what it had before
		w.push(w.pusherOf(b), b, w.commitOn(b.tip, oneOf(w, b.pushes...).to.tree))
	default:
		w.push(w.pusherOf(b), b, w.nextCommit(b.tip, 55))
	}
	return ok
}

// forcePush rebases a branch, or puts it where it or another has been.
func (w *world) forcePush() bool {
	b, ok := w.liveBranch()
	if !ok {
		return false
	}
	var to *commit
	if tip := w.bases[trunk].tip; w.chance(50) {
		rebased, _ := b.tip.changeFor(tip).applyTo(tip.tree)
		to = w.commitOn(tip, rebased)
	} else if to = oneOf(w, oneOf(w, b, oneOf(w, w.branches...)).pushes...).to; to == b.tip {
		return false
	}
	w.push(w.pusherOf(b), b, to)
	return true
}

func (w *world) pushToBase() bool {
	b := w.bases[oneOf(w, trunk, trunk, trunk, scratch)]
	ahead := func(p *pull) bool { return p.open && p.head != b.tip && p.head.contains(b.tip) }
	if p, ok := pick(w, w.pulls, ahead); ok && b.name == trunk && w.chance(20) {
		w.push(w.author, b, p.head)
	} else {
		w.push(w.author, b, w.nextCommit(b.tip, 50))
	}
	return true
}

// A merger is a way to bring a pull request onto a commit, and what comes of it.
type merger struct {
	pull    *pull
	method  githubtest.MergeMethod
	tree    tree
	parents []*commit
}

// chooseMerger mostly waits for a success, as all must who are not on the bypass list.
func (w *world) chooseMerger(onto *commit, fits func(*pull) bool) (m merger, ok bool) {
	bypasses := w.chance(25)
	p, ok := pick(w, w.pulls, func(p *pull) bool {
		shown, _ := w.repo.Check(p.head.id, checkFor(trunk))
		return p.open && p.base == trunk && !onto.contains(p.head) && (bypasses || shown.Passes()) && fits(p)
	})
	if !ok {
		return m, false
	}
	m = merger{pull: p, method: oneOf(w, githubtest.Merge, githubtest.Squash), parents: []*commit{onto}}
	if m.method == githubtest.Merge {
		m.parents = append(m.parents, p.head)
	} else if onto.contains(p.head.parents[0]) && len(p.head.parents) == 1 && w.chance(50) {
		m.method = githubtest.Rebase
	}
	m.tree, ok = p.head.changeFor(onto).applyTo(onto.tree)
	return m, ok
}

func (w *world) merge() bool {
	m, ok := w.chooseMerger(w.bases[trunk].tip, isOpen)
	if ok {
		w.cutQueue(0)
		w.mayLag(w.bases[trunk])
		by := oneOf(w, w.maintainers...)
		sent := m.pull.Merge(by.User, m.method)
		w.moveTrunk(sent, push{by: by, to: w.record(w.repo.Tip(trunk), m.tree, m.parents...), merged: []*pull{m.pull}})
	}
	return ok
}

func (w *world) retarget() bool {
	p, ok := pick(w, w.pulls, isOpen)
	if ok {
		w.cutQueue(w.placeInQueue(p))
		p.base = map[string]string{trunk: scratch, scratch: trunk}[p.base]
		w.did(p.Retarget(p.author.User, p.base), webhook.EventPullRequest, "%v retargets %v to %s", p.author, p, p.base)
	}
	return ok
}

func (w *world) closePull() bool {
	p, ok := pick(w, w.pulls, isOpen)
	if ok {
		w.cutQueue(w.placeInQueue(p))
		p.open = false
		n := w.did(p.Close(p.author.User), webhook.EventPullRequest, "%v closes %v", p.author, p)
		p.withdrawals, p.closed = append(p.withdrawals, withdrawal{news: n}), n.made
	}
	return ok
}

func (w *world) reopenPull() bool {
	p, ok := pick(w, w.pulls, func(p *pull) bool { return !p.open && !p.merged })
	if ok {
		p.open, p.head = true, p.branch.tip
		p.arrived = w.did(p.Reopen(p.author.User), webhook.EventPullRequest, "%v reopens %v at %v", p.author, p, p.head)
		p.withdrawals = append(p.withdrawals, withdrawal{news: p.arrived, closed: p.closed})
	}
	return ok
}
