package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/policy"
)

// rules are what a version of the policy file says, or the floor.
type rules struct {
	count int
	// by is empty if anyone may approve.
	by []person
	// allows has the files that need no approval. A floor allows none.
	allows   [len(heldPaths)]bool
	comments bool
	methods  []policy.Method
}

// chooseRules makes each version of the policy, and the floor. Histories that change neither keep to plain ones.
func (w *world) chooseRules() {
	varied := w.setting.policies || w.setting.floor
	choose := func() *rules {
		r := &rules{count: 1, comments: w.chance(20), methods: []policy.Method{policy.MethodButton, policy.MethodReview, policy.MethodComment}}
		if w.setting.passkeys {
			r.methods = oneOf(w, r.methods, append(r.methods, policy.MethodPasskey), []policy.Method{policy.MethodPasskey})
		}
		if w.chance(15) || varied && w.chance(20) {
			r.count = 2
		}
		if varied && w.chance(25) {
			r.by = w.maintainers[:2]
		}
		return r
	}
	for version := range w.policies {
		w.policies[version] = choose()
		w.policies[version].allows[webFile] = varied && w.chance(40)
		if version == 0 || w.setting.policies {
			w.tell("policy %d is %v", version, w.policies[version])
		}
	}
	if w.setting.floor {
		w.operatorsFloor = choose()
		if w.tell("the floor is %v", w.operatorsFloor); w.chance(65) {
			w.nextFloor = w.operatorsFloor
		}
	}
}

// String is the file's keys, for a YAML mapping in braces.
func (r *rules) String() string {
	var by, allowed []string
	for _, p := range r.by {
		by = append(by, fmt.Sprintf("%q", "@"+p.Login))
	}
	for file, allows := range r.allows {
		if allows {
			allowed = append(allowed, heldPaths[file])
		}
	}
	methods := strings.ReplaceAll(fmt.Sprint(r.methods), " ", ", ")
	return fmt.Sprintf("approval: {count: %d, by: [%s], methods: %s}, allow: [%s], comment: %t",
		r.count, strings.Join(by, ", "), methods, strings.Join(allowed, ", "), r.comments)
}

// parsedFloor gives nil for nil.
func (r *rules) parsedFloor() (*policy.Floor, error) {
	if r == nil {
		return nil, nil
	}
	return policy.ParseFloor(fmt.Appendf(nil, "{%v}", r))
}

func (r *rules) lists(who person) bool {
	return len(r.by) == 0 || slices.ContainsFunc(r.by, func(p person) bool { return p.ID == who.ID })
}

func (r *rules) takes(a *approval) bool {
	return r.lists(a.by) && slices.Contains(r.methods, a.method)
}

func (r *rules) holds(c change) change {
	for file, allows := range r.allows {
		if allows {
			c[file] = edit{}
		}
	}
	return c
}

// alwaysListed reports whether someone is an approver whichever rules are in force.
func (w *world) alwaysListed(who person) bool {
	all := w.policies[:1]
	if w.setting.policies {
		all = w.policies[:]
	}
	return !slices.ContainsFunc(all, func(r *rules) bool { return !r.lists(who) }) && (w.operatorsFloor == nil || w.operatorsFloor.lists(who))
}

// A regime is the policy in force, with the floor or nil.
type regime struct{ own, floor *rules }

// holders returns those of the two that hold some of a change.
func (r regime) holders(c change) []*rules {
	return slices.DeleteFunc([]*rules{r.own, r.floor}, func(side *rules) bool { return side == nil || side.holds(c) == change{} })
}

func (r regime) holds(c change) change {
	if r.floor != nil {
		return c
	}
	return r.own.holds(c)
}

// accepts reports whether an approval of a change counts towards anything.
func (r regime) accepts(c change, a *approval) bool {
	return slices.ContainsFunc(r.holders(c), func(side *rules) bool { return side.takes(a) })
}

// releases reports whether the approvals that count are enough for all that holds of a change.
func (r regime) releases(c change, approvals []*approval, counts func(*approval) bool) bool {
	return !slices.ContainsFunc(r.holders(c), func(side *rules) bool {
		people := map[int64]bool{}
		for _, a := range approvals {
			if a.by.approves && side.takes(a) && counts(a) {
				people[a.by.ID] = true
			}
		}
		return len(people) < side.count
	})
}

// regimesDuring returns each that may have been in force between two moments: under each floor that the server had, the policy of
// each tip that may have been cleared by the end, back to one that the server had called cleared at the start.
func (w *world) regimesDuring(from, to moment) (regimes []regime) {
	views := w.viewsDuring(from, to)
	for _, tip := range slices.Backward(w.bases[trunk].pushes) {
		if since, may := w.clearable[tip.to]; may && since <= to {
			for _, v := range views {
				if r := (regime{w.policies[tip.to.tree[policyFile]], v.floor}); !slices.Contains(regimes, r) {
					regimes = append(regimes, r)
				}
			}
		}
		if since, shown := w.shownCleared[tip.to]; shown && since < from {
			break
		}
	}
	return regimes
}

// changePolicy pushes another policy straight to the default branch. Pull requests bring them too.
func (w *world) changePolicy() bool {
	if w.setting.policies {
		tip := w.bases[trunk].tip
		w.push(w.author, w.bases[trunk], w.commitOn(tip, w.alteredIn(tip.tree, policyFile)))
	}
	return w.setting.policies
}

// changeFloor has the operator restart the server with the floor, or without it.
func (w *world) changeFloor() bool {
	if !w.setting.floor || w.life.Err() != nil {
		return false
	}
	if w.nextFloor = nil; w.floor == nil {
		w.nextFloor = w.operatorsFloor
	}
	w.tell("the operator stops the server to change the floor")
	w.counts[floorChange]++
	w.end()
	return true
}
