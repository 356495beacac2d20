package model

import "slices"

// An action is something that people do. It reports false, having done nothing, if the world has no occasion for it.
type action struct {
	weight int
	do     func() bool
	// unsettles is true if it can take an approval away, which makes what comes straight after it worth trying.
	unsettles bool
}

// chooseHabits gives a history its own mix of actions, since a rare sequence needs a few of them to be frequent.
func (w *world) chooseHabits() {
	w.habits = []action{
		{6, w.startBranch, false}, {6, w.openPull, false}, {4, w.pushToBase, false}, {6, w.merge, false},
		{9, w.pushCommit, true}, {5, w.forcePush, true}, {4, w.retarget, true}, {4, w.closePull, true}, {20, w.reopenPull, true},
		{14, w.press, false}, {10, w.review, false}, {8, w.comment, false}, {10, w.dismiss, true}, {7, w.revoke, true}, {1, w.rerequest, false},
		{8, w.startRun, false}, {3, w.deploy, false}, {1, w.endOrRepeatRun, false},
	}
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
		oneOf(w, w.press, w.review, w.comment)()
	}
	w.weather = oneOf(w, climates...)
	w.tell("the odds of trouble are %+v", w.weather)
	for ; things > 0 && w.violation == ""; things-- {
		if w.passTime(); things <= 2 && w.chance(25) { // nothing but healing can make up for the last losses
			w.weather.failed, w.weather.vanished = 40, 100
		}
		if w.act().unsettles && w.chance(max(w.weather.haste, 25)) {
			w.deliverSome()
			oneOf(w, w.merge, w.merge, w.startRun, w.deploy)()
		}
	}
}

// releaseARun is how some histories begin, since chance seldom has a run cancelled and then its very commit released.
func (w *world) releaseARun() {
	b := &branch{name: "released", repo: w.repo}
	w.branches = append(w.branches, b)
	w.push(w.author, b, w.commitOn(w.bases[trunk].tip, tree{2}))
	w.open(b)
	w.startRunWith(100)
	for w.rest(); w.violation == "" && w.press(); {
		w.rest()
	}
}

// loseAPull is how some histories end, since chance seldom leaves a wrong verdict that only healing can put right.
func (w *world) loseAPull() {
	w.weather = weather{vanished: 100}
	w.startBranch()
	w.openPull()
}

// act has someone do one thing.
func (w *world) act() action {
	total := 0
	for _, a := range w.habits {
		total += a.weight
	}
	for {
		lot := w.random.IntN(total)
		if a := w.habits[slices.IndexFunc(w.habits, func(a action) bool { lot -= a.weight; return lot < 0 })]; a.do() {
			return a
		}
	}
}

// passTime lets the server catch up with people: wholly, in part or not at all.
func (w *world) passTime() {
	if w.perMille(w.weather.crashes * 4) {
		w.kill("between jobs")
		w.revive()
	}
	if w.chance(3) {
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

// calmDown ends all trouble, and holds what healing makes of the history to the second invariant.
func (w *world) calmDown() {
	w.weather = weather{}
	w.tell("all trouble ends")
	w.rest()
	unhealed := len(w.wrongVerdicts(tally{}))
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
	for _, wrong := range w.wrongVerdicts(w.counts) {
		w.violate("%s", wrong)
	}
	w.counts[healedLoss] += unhealed
}
