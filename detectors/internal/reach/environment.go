package reach

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// An environment has each value of the variables that a script has been started with.
type environment struct {
	vars map[string][]string
	// asked has the folded names that the script has looked up, and heirs the scripts that it has started.
	asked    map[string]bool
	heirs    []*environment
	follow   func()
	isQueued bool
}

func (e *environment) ask(name string) {
	if !e.asked[name] {
		e.asked[name], e.asked[strings.ToUpper(name)] = true, true
	}
}

// onceWith is once for a start of a script, which is followed again when a variable that it reads gains a value.
func (w *walker) onceWith(from trail, name, label string, start command.Start, follow func(trail, command.Start)) {
	context := strings.Join(start.Args, "\x00") + "\x01" + strings.Join(from.mounts, ":")
	next, isNew := w.enter(from, visit{catalog.Script, name, start.Dir, context}, label)
	if isNew {
		next.env = &environment{vars: map[string][]string{}, asked: map[string]bool{}, isQueued: true}
		start := start
		start.Vars = next.env.vars
		next.env.follow = func() {
			next.env.isQueued = false
			follow(next, start)
		}
		w.environments[next.node], w.queue = next.env, append(w.queue, next.env.follow)
	}
	env := w.environments[next.node]
	if env == nil {
		return
	}
	// A start with no variables inherits none.
	if from.env != nil && start.Vars != nil && !w.inherits[[2]*environment{from.env, env}] {
		w.inherits[[2]*environment{from.env, env}], from.env.heirs = true, append(from.env.heirs, env)
	}
	w.give(env, start.Vars)
}

// give adds values to an environment and its heirs. Following one again waits until all else is done, so that many gains cost one run.
func (w *walker) give(first *environment, vars map[string][]string) {
	type gift struct {
		env  *environment
		vars map[string][]string
	}
	for pending := []gift{{first, vars}}; len(pending) > 0 && w.spend(len(pending[0].vars)/matchesPerStep); pending = pending[1:] {
		env, gained := pending[0].env, w.gains(pending[0].env, pending[0].vars)
		for name := range gained {
			if !env.isQueued && env.asked[strings.ToUpper(name)] {
				env.isQueued, w.again = true, append(w.again, env.follow)
			}
		}
		if len(gained) > 0 && !env.isQueued && w.spend(len(env.heirs)) {
			for _, heir := range env.heirs {
				pending = append(pending, gift{heir, gained})
			}
		}
	}
}

// gains adds values to an environment, and returns the variables that have new ones.
func (w *walker) gains(env *environment, vars map[string][]string) (gained map[string][]string) {
	const valueSize = 16
	for name, values := range vars {
		had := env.vars[name]
		if w.spend(len(values) / matchesPerStep); slices.Equal(had, values) {
			continue
		}
		all, size := values, mapEntrySize
		if had != nil {
			all = command.Union(w.tree.Budget, had, values)
			size = valueSize * (len(all) - len(had))
		}
		if len(all) > len(had) && w.tree.Spend(limit.ExpandedText, size) {
			if gained == nil {
				gained = map[string][]string{}
			}
			env.vars[name], gained[name] = all, values
		}
	}
	return gained
}
