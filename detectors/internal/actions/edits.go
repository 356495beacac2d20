package actions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/expression"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// findLoosenedGuard records the loss of an `if`, a `needs` or an environment that stood before a privileged job or step.
func (c *Comparison) findLoosenedGuard(path string, change *surface.Change) {
	item := change.Item()
	gain := surface.Gain{Access: surface.Access{Kind: surface.GuardRemoved}}
	switch {
	case change.Extent == surface.Inert:
		return
	case catalog.IsCondition(item) && change.OldParent != nil && change.NewParent != nil && expression.Loosens(change.Old.Text(), change.New.Text()):
		gain.Name = "if: " + cmp.Or(change.Old.Text(), "success()")
	case isNeed(item) && change.New == nil:
		gain.Name = "needs: " + strings.Join(item.Node.Strings(), ", ")
	case change.New == nil && item.Node.Key == "environment" && change.NewParent.Get("steps") != nil && c.head.isAwaited(path, JobOf(change.NewParent)):
		// Its reviewers stood before the jobs that wait for this one.
		gain.Name = "environment: " + cmp.Or(item.Text("name"), item.Text())
	case item.Unit() == "job":
		c.findUngatedWorkflow(path, change)
		return
	default:
		return
	}
	for m, version := range map[*Model]*surface.Item{c.base: change.OldParent, c.head: change.NewParent} {
		if version == nil {
			continue
		}
		if j := m.jobAt(path, JobOf(version)); j != nil && (len(j.with) > 0 || j.isAwaited && item.In("step") == nil) {
			if id := JobOf(cmp.Or(change.NewParent, item)); id != "" {
				gain.Jobs = []string{id}
			}
			change.Gain(gain)
		}
	}
}

func (m *Model) isAwaited(path, id string) bool {
	j := m.jobAt(path, id)
	return j != nil && j.isAwaited
}

// findUngatedWorkflow sees to a workflow that is waited for as a whole, and that succeeds only if some job's `if` lets it run.
func (c *Comparison) findUngatedWorkflow(path string, change *surface.Change) {
	f := c.base.files[path]
	if f == nil || len(f.jobs) == 0 || len(f.calls)+len(f.watchers) == 0 || change.Old != nil && change.New != nil || !c.base.spend(len(f.jobs)/itemsPerStep) {
		return
	}
	isOpen := func(j *job) bool { return j.item.Get("if") == nil && j.item.Get("needs") == nil }
	gate := change.Old.Text("if")
	if change.Old == nil && !slices.ContainsFunc(f.jobs, isOpen) && change.New.Get("needs") == nil {
		if gate = f.jobs[0].item.Text("if"); !expression.Loosens(gate, change.New.Text("if")) {
			return
		}
	}
	if gate != "" && slices.ContainsFunc(f.jobs, func(j *job) bool { return j.isAwaited && len(j.with) == 0 }) {
		change.Gain(surface.Gain{Access: surface.Access{Kind: surface.GuardRemoved, Name: "if: " + gate}})
	}
}

// JobOf returns the id of the job that an item is in, or "".
func JobOf(it *surface.Item) string {
	if job := it.In("job"); job != nil {
		return job.Node.Key
	}
	return ""
}

func isNeed(it *surface.Item) bool {
	keys := it.Keys()
	return len(keys) == 3 && keys[0] == "jobs" && keys[2] == "needs"
}

// markRenames marks as inert each new id of a job or a step that every reference follows, and those references.
func markRenames(changes []*surface.Change) {
	// Each scope has the new name of each path, such as "needs.build". That of a step is its job in the head.
	renamed := map[*surface.Item]map[string]string{}
	// renamings has the change that gives each new name in a scope.
	type newName struct {
		scope *surface.Item
		name  string
	}
	renamings := map[newName]*surface.Change{}
	rename := func(change *surface.Change, oldScope, scope *surface.Item, from, to string, contexts ...string) {
		from, to = strings.ToLower(from), strings.ToLower(to)
		if namesIn(scope).has(from, contexts) || namesIn(oldScope).has(to, contexts) || strings.Contains(to, "${{") {
			return
		}
		if change.Extent = surface.Inert; renamed[scope] == nil {
			renamed[scope] = map[string]string{}
		}
		change.PartOf, renamings[newName{scope, to}] = change, change
		for _, context := range contexts {
			renamed[scope][context+"."+from] = to
		}
	}
	for _, change := range changes {
		switch item := change.Item(); {
		case change.Relocation == surface.Renamed && item.Unit() == "job" && !strings.EqualFold(item.Node.Key, copilotSetUp):
			rename(change, change.Old.Root(), item.Root(), change.Old.Node.Key, item.Node.Key, "needs", "jobs")
		case item.Node.Key == "id" && item.Parent.Unit() == "step" && change.OldParent != nil && change.NewParent != nil:
			rename(change, stepScope(change.OldParent), stepScope(change.NewParent), change.Old.Text(), change.New.Text(), "steps")
		}
	}
	for _, change := range changes {
		if len(renamed) == 0 || change.OldParent == nil || change.NewParent == nil {
			continue
		}
		ofJobs := renamed[change.NewParent.Root()]
		if isNeed(change.Item()) && change.Item().Node.Key == "" {
			if waitsAlike(change.OldParent.Node, change.NewParent.Node, ofJobs) {
				id := strings.ToLower(change.Item().Text())
				change.Extent, change.PartOf = surface.Inert, renamings[newName{change.NewParent.Root(), cmp.Or(ofJobs["needs."+id], id)}]
			}
			continue
		}
		if change.Old == nil || change.New == nil || change.Old.Node.Kind != tree.String || change.New.Node.Kind != tree.String {
			continue
		}
		var follows *surface.Change
		before, names := textOf(change.Old), map[string]string{}
		for _, reference := range before.References() {
			name := contextOf(reference.Path)
			for _, scope := range []*surface.Item{stepScope(change.New), change.New.Root()} {
				if to := renamed[scope][name]; to != "" {
					names[name], follows = to, renamings[newName{scope, to}]
				}
			}
		}
		if len(names) > 0 && before.Meaning(names) == textOf(change.New).Meaning(nil) {
			change.Extent, change.PartOf = surface.Inert, follows
		}
	}
}

func stepScope(it *surface.Item) *surface.Item { return cmp.Or(it.In("job"), it.Root()) }

// contextOf returns the first two names of a path.
func contextOf(path string) string {
	names := append(strings.SplitN(path, ".", 3), expression.Any)
	return names[0] + "." + names[1]
}

// names has the jobs and steps that a part of a file refers to, as in "steps.build".
type names map[string]bool

func namesIn(scope *surface.Item) names {
	return surface.DeriveFrom(scope, scope.Node, func(*tree.Node) names {
		found := names{}
		scope.Walk(func(it *surface.Item) {
			text := textOf(it)
			for _, reference := range text.References() {
				found[contextOf(reference.Path)] = true
			}
			if it.Parent != nil && it.Parent.Node.Key == "needs" {
				found["needs."+strings.ToLower(it.Node.Text)] = true
			}
			if text.IsBroken() || strings.Contains(it.Node.Text, "GITHUB_JOB") {
				found["github.job"] = true
			}
		})
		return found
	})
}

// has reports whether an id may be referred to in one of the contexts. A job may also read its own.
func (n names) has(id string, contexts []string) bool {
	return id != "" && slices.ContainsFunc(contexts, func(context string) bool {
		return n[context+"."+id] || n[context+"."+expression.Any] || context == "jobs" && n["github.job"]
	})
}

// waitsAlike reports whether two lists of needs name the same jobs, once those are renamed.
func waitsAlike(before, after *tree.Node, renamed map[string]string) bool {
	normal := func(list *tree.Node, renamed map[string]string) (ids []string) {
		for _, id := range list.Strings() {
			id = strings.ToLower(id)
			ids = append(ids, cmp.Or(renamed["needs."+id], id))
		}
		slices.Sort(ids)
		return ids
	}
	return slices.Equal(normal(before, renamed), normal(after, nil))
}
