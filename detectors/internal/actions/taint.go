package actions

import (
	"slices"
	"strings"
	"sync"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// A taint is something of an outsider's on its way through a workflow.
type taint struct {
	taintSource
	// trail has the values that it has passed, the last first.
	trail *trail
}

// A taintSource is where a taint enters.
type taintSource struct {
	// kind is what it makes of a place that runs it: Injection for an outsider's text, UntrustedCode for a name of their commit.
	kind  surface.AccessKind
	name  string
	entry *surface.Item
}

type place struct {
	file *file
	item *surface.Item
}

type trail struct {
	place
	earlier *trail
}

func (t *trail) places() (all []place) {
	for ; t != nil; t = t.earlier {
		all = append(all, t.place)
	}
	return all
}

// flows remembers what has been traced. An entry is made before it is worked out, which ends a cycle.
type flows struct {
	values  map[place][]taint
	scripts map[place]*script
	writers map[*job][]*surface.Item
}

var (
	// outsiderText matches the fields that anyone can write, and the objects that have them.
	outsiderText = clue.Pattern(`^github(?:\.head_ref|(?:\.event)?(?:\.\*)*|\.event\.(?:` +
		`(?:issue|pull_request|discussion|comment|review|answer|\*)(?:\.(?:title|body|diff_hunk|path|\*))?|` +
		`changes(?:\..*)?|pages(?:\.\*(?:\.(?:page_name|title|summary))?)?|forkee(?:\.(?:description|homepage|default_branch))?|` +
		`(?:workflow_run|(?:check_run\.)?check_suite)(?:\.(?:display_title|head_branch|path))?|` +
		`(?:.*\.)?(?:head_commit|commits(?:\.\*)?)(?:\.(?:message|added|modified|removed)(?:\.\*)?|\.(?:author|committer)(?:\.(?:name|email))?)?|` +
		`.*\.head(?:\.(?:ref|label))?|.*\.(?:head\.repo|head_repository)(?:\.(?:description|homepage|default_branch))?))$`)
	// outsiderCode matches what names a pull request's commit, branch or repository.
	outsiderCode = clue.Pattern(`^github\.(?:head_ref|event\.(?:pull_request|workflow_run|check_suite|check_run|client_payload)\.(?:.*\.)?` +
		`(?:head\.(?:sha|ref)|head_(?:sha|branch)|head_commit\.id|merge_commit_sha|patch_url|diff_url|(?:head\.repo|head_repository)\.(?:full_name|name|\w+_url)))$`)
	// namesHead matches an output that is named for the same.
	namesHead = clue.Pattern(`(?i)\bhead[._-]?(?:sha|ref|branch)|merge_?commit_?sha|headRefOid|\bfork_ref\b`)
	// readsText matches code that fetches or picks out an outsider's text.
	readsText = clue.Pattern(`(?i)\b(?:issue|pull_request|pr|comment|review|discussion)\??\.(?:title|body)\b|head_commit\.message|\bhead\.ref\b|\bhead_branch\b`)
	// takesText matches the same where it is destructured.
	takesText  = clue.Pattern(`\b((?:title|body)\b[\w\s,:]{0,200})\}\s*=\s*[\w.?]*\b(issue|pull_request|pr|comment|review|discussion)(?:[^\w.?]|$)`)
	exportCall = clue.Pattern(`exportVariable\([^,]*,[^;\n]*`)
	// listsNames matches the actions whose outputs are the names of changed files or branches, or the text of a comment.
	listsNames = clue.Pattern(`changed-files|get-diff|file-changes|branch-name|comment-branch|find-comment|issue-(?:body-|forms?-)?parser|regex-match`)
)

// taintsOf returns what may be in a value of a job, or anywhere under it.
func (m *Model) taintsOf(j *job, value *surface.Item) []taint {
	at := place{j.file, value}
	found, known := m.flows.values[at]
	if known || value == nil || len(value.Kids) == 0 && j.file.references[value] == nil && !strings.Contains(value.Node.Text, "pull/") {
		return found
	}
	m.flows.values[at] = nil
	for _, reference := range j.file.references[value] {
		if reference.Flows {
			found = append(found, m.resolve(j, value, reference.Path)...)
		}
	}
	if value.Node.Key != "run" && pullRef().MatchString(value.Node.Text) {
		found = append(found, entering(surface.UntrustedCode, pullRefs, value))
	}
	found = m.passing(at, found)
	for _, kid := range value.Kids {
		found = append(found, m.taintsOf(j, kid)...)
	}
	m.flows.values[at] = found
	return found
}

// passing returns taints with one more place on their trails, and each source once.
func (m *Model) passing(at place, taints []taint) (passed []taint) {
	seen := map[taintSource]bool{}
	for _, t := range taints {
		if m.spend(1) && !seen[t.taintSource] {
			seen[t.taintSource], passed = true, append(passed, taint{t.taintSource, &trail{at, t.trail}})
		}
	}
	return passed
}

func entering(kind surface.AccessKind, name string, at *surface.Item) taint {
	return taint{taintSource: taintSource{kind, name, at}}
}

// resolve returns what may be in a context that the value at reads.
func (m *Model) resolve(j *job, at *surface.Item, path string) (found []taint) {
	if !m.spend(1) {
		return nil
	}
	names := append(strings.Split(path, "."), "*", "*", "*")
	switch names[0] {
	case "github":
		if outsiderText().MatchString(path) {
			found = append(found, entering(surface.Injection, path, at))
		}
		if outsiderCode().MatchString(path) {
			found = append(found, entering(surface.UntrustedCode, path, at))
		}
	case "env":
		return m.variable(j, at, names[1])
	case "matrix":
		return m.taintsOf(j, j.item.Kid("strategy"))
	case "inputs":
		for _, c := range j.file.calls {
			found = append(found, m.passing(place{c.from.file, c.at.Kid("uses")}, m.taintsOf(c.from, entry(c.at.Kid("with"), names[1])))...)
		}
		for _, declared := range []*surface.Item{j.file.root.Kid("inputs"), j.file.root.Kid("on", "workflow_call", "inputs")} {
			found = append(found, m.taintsOf(j, entry(declared, names[1]))...)
		}
	case "steps":
		m.spend(len(j.steps) / itemsPerStep)
		for _, step := range j.steps {
			if (names[1] == "*" || strings.EqualFold(step.Text("id"), names[1])) && (names[2] == "outputs" || names[2] == "*") {
				found = append(found, m.stepOutput(j, step, names[3], path)...)
			}
		}
	case "needs", "jobs":
		if needed := j.file.byID[names[1]]; needed != nil && names[2] != "result" {
			found = slices.Concat(m.taintsOf(needed, entry(needed.item.Kid("outputs"), names[3])), m.calleeOutput(needed, needed.item, names[3]))
		}
	}
	return found
}

// entry is field, or the whole table for the name "*".
func entry(table *surface.Item, name string) *surface.Item {
	if name == "*" {
		return table
	}
	return field(table, name)
}

// variable returns what may be in an environment variable, as the value at sees it.
func (m *Model) variable(j *job, at *surface.Item, name string) (found []taint) {
	for _, owner := range []*surface.Item{at.In("step"), j.item, j.file.root} {
		// A variable that is set from one of its own name takes the outer one.
		if value := entry(owner.Kid("env"), name); value != nil && value != at {
			if found = append(found, m.taintsOf(j, value)...); name != "*" {
				return found
			}
		}
	}
	for _, step := range m.writersOf(j) {
		found = append(found, m.scriptOf(j, step).variables.named(name)...)
	}
	for _, c := range j.file.calls {
		// An action that uses itself has no more than it had.
		if j.file.isAction() && m.spend(1) && !slices.Contains(m.entriesOf(c.from.file), j.file) {
			found = append(found, m.passing(place{c.from.file, c.at.Kid("uses")}, m.variable(c.from, c.at, name))...)
		}
	}
	return found
}

// writersOf returns the steps that may set variables for later ones.
func (m *Model) writersOf(j *job) []*surface.Item {
	steps, known := m.flows.writers[j]
	if !known {
		steps = slices.DeleteFunc(slices.Clone(j.steps), func(step *surface.Item) bool { return !strings.Contains(step.Text("run"), "GITHUB_ENV") })
		m.flows.writers[j] = steps
	}
	m.spend(len(steps))
	return steps
}

// stepOutput returns what may be in an output of a step. path is how it is read.
func (m *Model) stepOutput(j *job, step *surface.Item, name, path string) (found []taint) {
	if step.Kid("run") != nil {
		return m.scriptOf(j, step).outputs.named(name)
	}
	action, code := actionOf(step), field(step.Kid("with"), "script")
	if namesHead().MatchString(path) || namesHead().MatchString(code.Text()) && (name == "result" || strings.Contains(name, "sha") || strings.Contains(name, "ref")) {
		found = append(found, entering(surface.UntrustedCode, path, step))
	}
	if listsNames().MatchString(action) && !isPlainOutput(name) || setsOutputToText(code.Text(), name) {
		found = append(found, entering(surface.Injection, path, step))
	}
	return append(m.passing(place{j.file, step}, found), m.calleeOutput(j, step, name)...)
}

// isPlainOutput reports whether an output is by its name a switch, a number or a commit's id.
func isPlainOutput(name string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(name, func(r rune) bool { return r == '_' || r == '-' }), func(word string) bool {
		return clue.Among(word, "any only is has count id number sha")
	})
}

// textExportedBy names an outsider's text that JavaScript may put in a variable of the job, or returns "".
func textExportedBy(code string) string {
	if !strings.Contains(code, "exportVariable") {
		return ""
	} else if name := readsText().FindString(code); name != "" {
		return name
	}
	exported := strings.Join(exportCall().FindAllString(code, -1), " ")
	takings := takesText().FindAllStringSubmatch(code, -1)
	for _, field := range []string{"title", "body"} {
		if at := slices.IndexFunc(takings, func(taken []string) bool { return strings.Contains(taken[1], field) }); at >= 0 && strings.Contains(exported, field) {
			return takings[at][2] + "." + field
		}
	}
	return ""
}

func setsOutputToText(code, name string) bool {
	isTextRead := sync.OnceValue(func() bool { return readsText().MatchString(code) })
	for line := range strings.Lines(strings.ToLower(code)) {
		sets := name == "result" && strings.Contains(line, "return ") || strings.Contains(line, "setoutput") && (name == "*" || strings.Contains(line, name))
		if sets && (readsText().MatchString(line) || textField().MatchString(line) && isTextRead()) {
			return true
		}
	}
	return false
}

// calleeOutput returns what may be in an output of the local action or workflow that user uses.
func (m *Model) calleeOutput(j *job, user *surface.Item, name string) (found []taint) {
	for _, callee := range j.callees {
		if m.spend(1+len(callee.calls)/itemsPerStep) && len(callee.jobs) > 0 && slices.Contains(callee.calls, call{j, user}) {
			for _, outputs := range []*surface.Item{callee.root.Kid("outputs"), callee.root.Kid("on", "workflow_call", "outputs")} {
				found = append(found, m.taintsOf(callee.jobs[0], entry(outputs, name))...)
			}
		}
	}
	return found
}
