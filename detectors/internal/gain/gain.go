// Package gain says what a change to any surface newly gives, and whether it does as little as a newer
// version or a time-out. What takes a model of GitHub's workflows is in package actions.
package gain

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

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
			findAgentTools(f, c)
			findLostFlag(c)
			c.Extent = extentOf(f, c)
		}
	}
	pairReplacements(f)
	if !f.IsReached {
		findAutoRuns(f)
	}
}

// extentOf says how little a change does. It keeps what findOutsideCode has found.
func extentOf(f File, c *surface.Change) surface.Extent {
	switch {
	case c.OldParent != nil && c.NewParent != nil && isPlainTime(c.Old) && isPlainTime(c.New) && timeOuts.has(f.ID, c.Item()):
		return surface.Inert
	case c.Item().Node.Kind == tree.Code:
		return extentInCode(f, c)
	case installsNewer(c):
		return surface.NewerVersion
	}
	return c.Extent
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
	rules, keys func() []glob.Pattern
}

type places []place

func at(rules, keys string) place {
	compiled := func(list string) func() []glob.Pattern {
		return sync.OnceValue(func() []glob.Pattern { return glob.Compile(list) })
	}
	return place{compiled(rules), compiled(keys)}
}

func (p place) hasRule(id string) bool {
	family, thing, _ := strings.Cut(id, "/")
	return glob.Any(p.rules(), []string{family, thing})
}

func (p places) has(rule string, it *surface.Item) bool {
	return slices.ContainsFunc(p, func(p place) bool { return p.hasRule(rule) && p.hasItem(it) })
}

// mayEndIn reports whether a key, in lower case, can be the last of the place's. It rules out most.
func (p place) mayEndIn(key string) bool {
	return slices.ContainsFunc(p.keys(), func(pattern glob.Pattern) bool { return glob.Name(pattern[len(pattern)-1], key) })
}

func (p place) hasItem(it *surface.Item) bool { return p.hasKeys(keysOf(it)) }

func (p place) hasKeys(keys []string) bool {
	if len(keys) == 0 {
		// A file that is one value counts as anywhere.
		keys = []string{""}
	}
	return glob.Any(p.keys(), keys)
}

// An index finds the rows of a table that may apply to an item, by its rule and its last key.
type index[Row interface{ where() place }] struct {
	rows  []Row
	mutex sync.Mutex
	known *simplelru.LRU[[2]string, []Row]
}

func (p place) where() place { return p }

// at yields the rows whose place an item is in.
func (x *index[Row]) at(rule string, it *surface.Item) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		rows := x.rowsFor(rule, lastKey(it))
		if len(rows) == 0 {
			return
		}
		keys := keysOf(it)
		for _, row := range rows {
			if row.where().hasKeys(keys) && !yield(row) {
				return
			}
		}
	}
}

func (x *index[Row]) rowsFor(rule, last string) []Row {
	key := [2]string{rule, last}
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if x.known == nil {
		const usualKeys = 4096
		x.known, _ = simplelru.NewLRU[[2]string, []Row](usualKeys, nil) // The only error is for a size below one.
	}
	rows, known := x.known.Get(key)
	if !known {
		for _, row := range x.rows {
			if row.where().hasRule(rule) && row.where().mayEndIn(strings.ToLower(key[1])) {
				rows = append(rows, row)
			}
		}
		const usualKeyLength = 64
		if len(key[1]) <= usualKeyLength {
			x.known.Add([2]string{rule, strings.Clone(key[1])}, rows)
		}
	}
	return rows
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
