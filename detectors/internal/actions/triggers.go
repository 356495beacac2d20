package actions

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// outsiderTriggers start a run with the repository's secrets, on an event that anyone can cause.
const outsiderTriggers = "pull_request_target pull_request_review pull_request_review_comment issues issue_comment " +
	"discussion discussion_comment fork watch gollum"

// A start is a trigger that starts a file, in its own workflow or in one that calls it.
type start struct {
	in      *file
	trigger *surface.Item
}

func (s start) event() string { return s.trigger.Node.Key }

func (m *Model) startsOf(f *file) (starts []start) {
	for _, entry := range m.entriesOf(f) {
		for _, trigger := range entry.triggers() {
			if m.spend(1) {
				starts = append(starts, start{entry, trigger})
			}
		}
	}
	return starts
}

// isOutsiders reports whether anyone can fire a trigger. For workflow_run, the workflows that it waits for tell.
func (m *Model) isOutsiders(s start) bool {
	if s.event() != "workflow_run" {
		return clue.Among(s.event(), outsiderTriggers)
	}
	return len(s.in.watched) == 0 || slices.ContainsFunc(s.in.watched, func(f *file) bool {
		return m.spend(1) && slices.ContainsFunc(f.triggers(), func(it *surface.Item) bool {
			return clue.Among(it.Node.Key, outsiderTriggers+" pull_request workflow_run")
		})
	})
}

// privilegedAfter returns the nearest privileged job that runs within a workflow or after it, or nil.
func (m *Model) privilegedAfter(f *file) *job {
	for _, later := range closure(m, f, func(f *file) []*file { return f.watchers }) {
		if later.strongest != nil {
			return later.strongest
		}
	}
	return nil
}

// widerFilters names the filters of a trigger that let more events through than they did.
func (m *Model) widerFilters(before, after *tree.Node) (names []string) {
	for _, name := range []string{"branches", "tags", "paths", "types", "workflows"} {
		had, has := filterOf(before, name), filterOf(after, name)
		if m.spend(len(had)*len(has)/itemsPerStep) && admitsMore(had, has) {
			names = append(names, name)
		}
	}
	return names
}

// filterOf spells a filter as patterns of which the last match wins. One that starts with "!" refuses.
func filterOf(trigger *tree.Node, name string) []string {
	has := func(name string) bool { return trigger.Get(name) != nil || trigger.Get(name+"-ignore") != nil }
	patterns := trigger.Get(name).Strings()
	switch {
	case len(patterns) > 0:
	case name == "types" && (trigger.Key == "pull_request" || trigger.Key == "pull_request_target"):
		return []string{"opened", "synchronize", "reopened"}
	case trigger.Key != "push" && name == "tags":
		return nil
	case trigger.Key == "push" && !has(name) && (name == "branches" && has("tags") || name == "tags" && has("branches")):
		return nil
	default:
		patterns = []string{"**"}
	}
	for _, ignored := range trigger.Get(name + "-ignore").Strings() {
		patterns = append(patterns, "!"+ignored)
	}
	return patterns
}

// admitsMore reports whether a filter may let through what another did not.
func admitsMore(before, after []string) bool {
	isRefusal := func(pattern string) bool { return strings.HasPrefix(pattern, "!") }
	for i, pattern := range after {
		if isRefusal(pattern) {
			continue
		}
		// Some old pattern must cover it, with no refusal after that which the new one lacks after it.
		covering := -1
		for at, old := range before {
			if !isRefusal(old) && covers(old, pattern) {
				covering = at
			}
		}
		if covering < 0 || slices.ContainsFunc(before[covering:], func(old string) bool { return isRefusal(old) && !slices.Contains(after[i:], old) }) {
			return true
		}
	}
	return false
}

func covers(wide, narrow string) bool {
	if wide == narrow || wide == "**" {
		return true
	}
	if start := strings.TrimRight(wide, "*"); start != wide && !strings.ContainsAny(start, "*?+[") {
		// A "?" makes the character before it optional, and only "**" takes a slash.
		rest, ok := strings.CutPrefix(narrow, start)
		return ok && !strings.HasPrefix(rest, "?") && (strings.HasSuffix(wide, "**") || !clue.HasAny(rest, "/ **"))
	}
	return !strings.ContainsAny(narrow, "*?+[") && !strings.ContainsAny(wide, "?+[") && strings.Count(wide, "**") < 3 &&
		glob.Pattern(strings.Split(wide, "/")).Match(strings.Split(narrow, "/"))
}
