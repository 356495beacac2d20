package model

import "time"

// A lag is GitHub's API showing a branch, its pull request or both where they were before a push. There is one at a time.
type lag struct {
	// branch is still shown at tip, and pull at head. Either may be nil.
	branch    *branch
	pull      *pull
	tip, head *commit
	until     time.Time
	// deeds counts what people have done during it, its own push included.
	deeds    int
	catchUps []func()
}

// longestLook is about how long the server goes on looking for the head that it last heard of.
const longestLook = 40 * time.Second

// mayLag is called before a branch moves.
func (w *world) mayLag(b *branch) {
	if b.name == trunk {
		w.catchUp() // GitHub merges only the heads that it shows
	}
	// To catch up with a base that is not protected is to move it, after which nothing is judged again.
	if !w.setting.lag || b.name == scratch || w.lag != nil || w.chance(40) {
		return
	}
	l := &lag{}
	if p := b.pull; p != nil && p.open && (b.forked || w.chance(80)) {
		l.pull, l.head, l.catchUps = p, p.head, append(l.catchUps, p.Lag())
	}
	if !b.forked && (l.pull == nil || w.chance(30)) {
		l.branch, l.tip, l.catchUps = b, b.tip, append(l.catchUps, b.repo.Lag(b.name))
	}
	if l.catchUps == nil {
		return
	}
	length := oneOf(w, 2*time.Second, 4*time.Second, 10*time.Second, 30*time.Second, 2*longestLook)
	w.lag, l.until, w.lost = l, time.Now().Add(length), w.lost || length > longestLook || len(w.inFlight) > 0
	w.tell("for %s the API lags behind %s (the ref: %t, its pull request: %t)", length, b.name, l.branch != nil, l.pull != nil)
}

// catchUp ends the lag, if there is one.
func (w *world) catchUp() {
	l := w.lag
	if l == nil {
		return
	}
	for _, catchUp := range l.catchUps {
		catchUp()
	}
	if l.pull != nil && l.pull.arrived.heard != never { // the API belied that news
		l.pull.arrived = &news{made: l.pull.arrived.made, heard: never}
	}
	w.considerClearing()
	w.lag = nil
	w.tell("the API catches up")
	w.observe()
}

// distort makes a view of the truth into what the API shows.
func (l *lag) distort(v view) {
	if l.branch != nil && v.tips[l.branch.name] != nil {
		v.tips[l.branch.name] = l.tip
	}
	if at, lags := v.places[l.pull]; lags {
		at.head = l.head
		v.places[l.pull] = at
	}
}
