// Package gain says what a change to any surface newly gives, and whether it does as little as a newer
// version or a time-out. What takes a model of GitHub's workflows is in package actions.
package gain

import (
	"slices"
	"strings"
	"sync"

	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// A File is two versions of a surface, either of which may be nil, with the changes between them that hold.
type File struct {
	*surface.Surface
	Path          string
	Before, After *surface.Item
	Changes       []*surface.Change
	// IsReached is set if the file counts because another names it.
	IsReached bool
	// Base has the outside code that is in use.
	Base *InUse
}

// Assess fills in the Gains, Extent and Commit of each change.
func Assess(f File) {
	for _, c := range f.Changes {
		switch {
		case c.Relocation != 0:
		case f.Format == tree.Prose:
			assessProse(f, c)
		default:
			findGrants(f, c)
			findOutsideCode(f, c)
			if timeOuts.has(f.ID, c.Item()) && isPlainTime(c.Old) && isPlainTime(c.New) && c.OldParent != nil && c.NewParent != nil {
				c.Extent = surface.Inert
			}
		}
	}
	pairKeyedVersions(f)
	if !f.IsReached {
		findAutoRuns(f)
	}
}

// timeOuts leaves out those of an agent's hooks, since a guard that times out lets the agent go on.
var timeOuts = places{
	at("actions/*", "jobs/*/timeout-minutes {jobs/*,runs}/steps/timeout-minutes jobs/*/steps/parallel/timeout-minutes"),
	at("ci/gitlab", "*/timeout"),
	at("ci/azure", "**/{jobs,steps}/timeoutInMinutes"),
	at("ci/circleci", "**/run/no_output_timeout"),
	at("ci/buildkite", "steps/{,steps/}timeout_in_minutes"),
	at("ci/bitbucket", "options/max-time **/step/max-time"),
}

func isPlainTime(it *surface.Item) bool {
	return it == nil || len(it.Kids) == 0 && !strings.ContainsAny(it.Node.Text, "$<{") && it.Parent.Node.Key != "variables"
}

// A place is some keys in the files of some rules. Both are lists of globs, as in a surface's Keys.
type place struct {
	hasRule func(id string) bool
	keys    func() []glob.Pattern
}

type places []place

func at(rules, keys string) place {
	ruleGlobs := sync.OnceValue(func() []glob.Pattern { return glob.Compile(rules) })
	return place{
		hasRule: func(id string) bool {
			family, thing, _ := strings.Cut(id, "/")
			return glob.Any(ruleGlobs(), []string{family, thing})
		},
		keys: sync.OnceValue(func() []glob.Pattern { return glob.Compile(keys) }),
	}
}

func (p places) has(rule string, it *surface.Item) bool {
	return slices.ContainsFunc(p, func(p place) bool { return p.hasRule(rule) && p.hasKeys(keysOf(it)) })
}

func (p place) hasKeys(keys []string) bool {
	return len(keys) > 0 && slices.ContainsFunc(p.keys(), func(pattern glob.Pattern) bool {
		// The last key rules out most.
		return glob.Name(pattern[len(pattern)-1], keys[len(keys)-1]) && pattern.Match(keys)
	})
}

// keysOf returns them in lower case.
func keysOf(it *surface.Item) []string {
	keys := it.Keys()
	for i, key := range keys {
		keys[i] = strings.ToLower(key)
	}
	return keys
}

// lastKey returns an item's own key, or that of its list.
func lastKey(it *surface.Item) string {
	for it.Node.Key == "" && it.Parent != nil {
		it = it.Parent
	}
	return it.Node.Key
}
