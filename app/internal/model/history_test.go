package model

import "slices"

// A setting is what a history has besides pull requests, pushes, runs and deploys. Few have much at once, so that the oracle can insist on more.
type setting struct {
	queue, policies, floor, lag, rejections, passkeys bool
	workers                                           int
	// switches is the chance, in percent, that the choice of which job goes on is made afresh at a call.
	switches int
}

func (w *world) chooseSetting() {
	w.setting = setting{queue: w.chance(35), policies: w.chance(30), floor: w.chance(25), lag: w.chance(30), workers: 1}
	w.setting.rejections, w.setting.passkeys = w.chance(25), w.chance(25)
	if w.chance(40) {
		w.setting.workers, w.setting.switches = 2, oneOf(w, 20, 100)
	}
	w.tell("the setting is %+v", w.setting)
}

// A move is something that people do.
type move struct {
	weight int
	// do reports false, having done nothing, if the world has no occasion for it. It may be called in the middle of a job, so it runs none.
	do func(*world) bool
	// then is what is worth trying straight after it, or nil. It may run jobs.
	then func(*world)
}

var moves = []move{
	{6, (*world).startBranch, nil},
	{6, (*world).openPull, nil},
	{4, (*world).pushToBase, nil},
	{6, (*world).merge, nil},
	{9, (*world).pushCommit, (*world).rush},
	{5, (*world).forcePush, (*world).rush},
	{4, (*world).retarget, (*world).rush},
	{4, (*world).closePull, (*world).rush},
	{20, (*world).reopenPull, (*world).rush},

	{14, (*world).press, nil},
	{10, (*world).review, nil},
	{8, (*world).comment, nil},
	{14, (*world).usePasskey, nil},
	{12, (*world).pressReject, (*world).mayOverrule},
	{12, (*world).commentReject, (*world).mayOverrule},
	{10, (*world).dismiss, (*world).rush},
	{7, (*world).revoke, (*world).rush},
	{1, (*world).rerequest, nil},

	{8, (*world).startRun, nil},
	{3, (*world).deploy, nil},
	{1, (*world).endOrRepeatRun, nil},

	{25, (*world).enqueue, (*world).mayQueueAnother},
	{25, (*world).mergeGroups, nil},
	{2, (*world).dequeue, nil},
	{10, (*world).changePolicy, (*world).mayReleaseTrunk},
	{6, (*world).changeFloor, (*world).rush},
}

// waysToApprove has a move for each method.
var waysToApprove = []func(*world) bool{(*world).press, (*world).review, (*world).comment, (*world).usePasskey}

// rush follows what can take an approval away with an attempt to use that approval.
func (w *world) rush() {
	if w.chance(max(w.weather.haste, 25)) {
		w.deliverSome()
		if !w.chance(50) || !w.enqueue() {
			oneOf(w, w.merge, w.merge, w.startRun, w.deploy)()
		}
	}
}

// mayOverrule follows a rejection with attempts to release what it keeps held.
func (w *world) mayOverrule() {
	if w.chance(60) {
		w.passTime()
		oneOf(w, waysToApprove...)(w)
	}
	w.rush()
}

func (w *world) mayQueueAnother() {
	if w.chance(50) && w.startBranch() {
		w.insist(w.branches[len(w.branches)-1])
		w.enqueue()
	}
}

func (w *world) mayReleaseTrunk() {
	if w.chance(60) {
		w.insist(w.bases[trunk])
	}
}

// insist has people press the buttons of a branch's checks until none is left, or they give up.
func (w *world) insist(b *branch) {
	const mostPresses = 4
	for range mostPresses {
		if w.rest(); !w.pressOn(func(c *check) bool { return c.branch == b }) {
			return
		}
	}
}

// chooseHabits gives a history its own mix of moves, since a rare sequence needs a few of them to be frequent.
func (w *world) chooseHabits() {
	w.habits = slices.Clone(moves)
	for i := range w.habits {
		w.habits[i].weight *= oneOf(w, 1, 4, 4, 16)
	}
}

// live has people do a number of things, most often starting from an attempt to approve.
func (w *world) live(things int) {
	w.chooseHabits()
	w.startBranch()
	if w.chance(50) {
		w.startRun()
	}
	if w.chance(60) {
		w.rest()
		if oneOf(w, waysToApprove...)(w); w.setting.queue {
			w.rest()
			w.enqueue()
			w.mayQueueAnother()
		}
	}
	w.weather = oneOf(w, climates...)
	w.tell("the odds of trouble are %+v", w.weather)
	for ; things > 0 && w.violation == ""; things-- {
		if w.passTime(); things <= 2 && w.chance(25) { // nothing but healing can make up for the last losses
			w.weather.failed, w.weather.vanished = 40, 100
		}
		if then := w.act().then; then != nil {
			then(w)
		}
	}
}

// propose opens a pull request from a new branch, which changes one held file.
func (w *world) propose(name string, file int) *branch {
	b, tip := &branch{name: name, repo: w.repo}, w.bases[trunk].tip
	w.branches = append(w.branches, b)
	w.push(w.author, b, w.commitOn(tip, w.alteredIn(tip.tree, file)))
	w.open(b)
	return b
}

// releaseARun is how some histories begin, since chance seldom has a run cancelled and then its very commit released.
func (w *world) releaseARun() {
	b := w.propose("released", apiFile)
	w.startRunWith(100)
	w.insist(b)
	w.rest()
}

// windUp adds to some histories what chance seldom leaves standing at the end of one.
func (w *world) windUp() {
	if w.setting.queue && w.chance(30) {
		w.insist(w.propose("queued", apiFile))
		if w.enqueue() {
			w.passTime()
			w.revoke()
		}
	}
	if w.setting.floor && w.chance(50) {
		w.propose("allowed", webFile)
	}
}

// loseAPull is how some histories end, since chance seldom leaves a wrong verdict that only healing can put right.
func (w *world) loseAPull() {
	w.weather = weather{vanished: 100}
	w.startBranch()
	w.openPull()
}

// act has someone do one thing.
func (w *world) act() move {
	total := 0
	for _, m := range w.habits {
		total += m.weight
	}
	for {
		lot := w.random.IntN(total)
		if m := w.habits[slices.IndexFunc(w.habits, func(m move) bool { lot -= m.weight; return lot < 0 })]; m.do(w) {
			return m
		}
	}
}

// passTime lets the server catch up with people: wholly, in part or not at all.
func (w *world) passTime() {
	if w.perMille(w.weather.crashes * 4) {
		w.kill("between calls")
	}
	if w.reviveIfDead(); w.chance(3) {
		w.heal()
	}
	if !w.chance(w.weather.haste) {
		w.deliverSome()
		w.work()
		return
	}
	for range w.random.IntN(3) {
		w.deliverSome()
		w.step()
	}
}

// calmDown ends all trouble, and holds the history to the invariants of a world at rest, before healing and after.
func (w *world) calmDown() {
	w.weather = weather{}
	w.tell("all trouble ends")
	w.rest()
	w.catchUp()
	for _, wrong := range w.wrongVerdicts(tally{}) {
		if w.counts[healedLoss]++; !w.lost {
			w.violate("though nothing was lost, %s", wrong)
		}
	}
	w.counts.addIf(lossless, !w.lost)
	w.heal()
	w.rest()
	for _, p := range w.pulls {
		for _, a := range p.branch.approvals {
			if a.dismissal != nil { // GitHub shows these to whoever asks
				a.dismissal.heard = min(a.dismissal.heard, w.now()-1)
			}
		}
		for _, x := range p.withdrawals {
			if x.revokes { // and these
				x.heard = min(x.heard, w.now()-1)
			}
		}
	}
	for _, r := range w.rejections {
		if r.check == nil && r.pull.open { // and comments on what is open
			r.heard = min(r.heard, w.now()-1)
		}
	}
	for _, wrong := range w.wrongVerdicts(w.counts) {
		w.violate("%s", wrong)
	}
}
