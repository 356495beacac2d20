package actions

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/expression"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// What a tree may be open to, besides the kinds of access.
const (
	// SharedCache names a cache that a privileged job reads, and a contained one may write.
	SharedCache surface.AccessKind = "shared-cache"
	// Containable names a workflow with jobs that only lack a `permissions` line.
	Containable surface.AccessKind = "containable"
)

// A JobID is a job by its file and its id. That is "" for a local action.
type JobID struct{ Path, ID string }

// An Exposure is something that one job is open to.
type Exposure struct {
	surface.Gain
	Job   JobID
	Power surface.Power
	// Through has the other jobs that can act on it: what it calls, and what it takes outputs or artifacts from.
	Through []JobID
}

func (j *job) asID() JobID { return JobID{j.file.path, j.id} }

// Exposures lists what the jobs of the tree have, and are open to.
func (m *Model) Exposures() (all []Exposure) {
	sources := m.sources()
	for _, j := range m.jobs {
		standing, _ := m.Standing(j.file.path, j.id)
		add := func(f fact, through []JobID) {
			all = append(all, Exposure{surface.Gain{Access: f.Access, Exposes: f.exposes}, j.asID(), standing.Power, through})
		}
		var through []JobID
		for _, other := range closure(m, j, func(j *job) []*job { return slices.Concat(sources[j], m.withActions(j)[1:], j.calledJobs()) })[1:] {
			through = append(through, other.asID())
		}
		for _, g := range m.access(j) {
			if g.Kind != surface.Unproven && !onlyReads(g.Access) && !j.file.inherits(g) {
				add(fact{Access: g.Access}, through)
			}
		}
		for _, f := range slices.Concat(m.hazards(j), m.exposures(j)) {
			add(f, nil)
		}
		for _, s := range m.startsOf(j.file) {
			if !j.file.isAction() && m.isOutsiders(s) {
				add(fact{Access: surface.Access{Kind: surface.Trigger, Name: s.event()}}, nil)
			}
		}
		if !j.file.isAction() && len(j.with) == 1 && !IsSeenAtStake(j.with[0]) && j.with[0].Kind == surface.Permission && m.staysContained(j) {
			add(fact{Access: surface.Access{Kind: Containable, Name: j.file.path}}, nil)
		}
		for _, cache := range m.cachesOf(j) {
			if writers := m.containedWriters(cache); len(j.with) > 0 && len(writers) > 0 {
				add(fact{Access: surface.Access{Kind: SharedCache, Name: cache}}, writers)
			}
		}
	}
	return all
}

// staysContained reports whether a job would be contained if no workflow left its permissions undeclared.
func (m *Model) staysContained(j *job) bool {
	if m.declared == nil {
		m.declared = build(m.budget, m.source, true)
	}
	standing, _ := m.declared.Standing(j.file.path, j.id)
	return standing.Power == surface.Contained
}

// cachesOf returns patterns for the keys that a job restores. An action that chooses its own key stands for it by its name.
func (m *Model) cachesOf(j *job) (keys []string) {
	if j.file.isAction() {
		return nil
	}
	if known, ok := m.caches[j]; ok {
		return known
	}
	for _, part := range m.withActions(j) {
		for _, step := range part.steps {
			switch action := actionOf(step); {
			case strings.HasPrefix(action, "actions/cache"):
				keys = append(keys, valuesIn(part.item, input(step, "key"))...)
				for prefix := range strings.FieldsSeq(patternSyntax().ReplaceAllString(input(step, "restore-keys"), expression.Any)) {
					keys = append(keys, prefix+expression.Any)
				}
			case isCaching(action, step):
				keys = append(keys, action)
			}
		}
	}
	if m.caches == nil {
		m.caches = map[*job][]string{}
	}
	m.caches[j] = keys
	return keys
}

func isCaching(action string, step *surface.Item) bool {
	switches := input(step, "cache") + input(step, "enable-cache") + input(step, "bundler-cache")
	byDefault := strings.Contains(action, "cache") || clue.Among(action, "actions/setup-go astral-sh/setup-uv gradle/actions/setup-gradle")
	return !strings.HasPrefix(action, ".") && switches != "false" && (byDefault || switches != "") && input(step, "lookup-only") != "true"
}

func (m *Model) containedWriters(key string) (writers []JobID) {
	for _, j := range m.jobs {
		if m.spend(1) && len(j.with) == 0 && slices.ContainsFunc(m.cachesOf(j), func(other string) bool {
			// An action's name is no key that a wildcard could mean.
			return key == other || !strings.Contains(key+other, "/") && mayBeEqual(key, other)
		}) {
			writers = append(writers, j.asID())
		}
	}
	return writers
}
