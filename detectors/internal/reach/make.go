package reach

import (
	"maps"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

const (
	// ambientVariables act on every recipe without being mentioned in it.
	ambientVariables = `SHELL .SHELLFLAGS MAKEFLAGS GNUMAKEFLAGS MAKEFILES MAKE .RECIPEPREFIX .DEFAULT_GOAL .EXTRA_PREREQS VPATH PATH HOME
		BASH_ENV ENV LD_PRELOAD LD_LIBRARY_PATH NODE_OPTIONS PYTHONPATH`
	// implicitVariables are what built-in rules run, for a target with no recipe.
	implicitVariables = "CC CXX AS AR LD CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LDLIBS"
	ambientTargets    = ".ONESHELL .EXPORT_ALL_VARIABLES .SECONDEXPANSION .DEFAULT .IGNORE"
)

// make follows one call of make, in each folder that it may run in.
func (w *walker) make(from trail, _ string, c command.Call) {
	const dirFlags, fileFlags = "-C --directory", "-f --file --makefile"
	words := slices.Clone(c.Words)
	for i := 1; i < len(words); i++ {
		if clue.Among(words[i-1], "-j -l --jobs") && strings.Trim(words[i], "0123456789"+command.Unknown) == "" {
			words[i] = "-j"
		}
	}
	a := allFlags(words, dirFlags+" "+fileFlags+" -I -o -W")
	if a.has("--version -v") {
		return
	}
	var goals, overrides []string
	for _, operand := range a.operands {
		if isAssignment(operand) {
			overrides = append(overrides, operand)
		} else if operand != command.Unknown && operand != "" || len(a.operands) == 1 {
			goals = append(goals, operand)
		}
	}
	for _, folder := range w.folders(from, a.dir(c.Dir, dirFlags)) {
		key := visit{catalog.Makefile, folder, strings.Join(goals, " "), strings.Join(slices.Concat(a.values(fileFlags), overrides), " ")}
		w.once(key, func() {
			label := strings.ReplaceAll(strings.Join(append([]string{"make"}, goals...), " "), command.Unknown, "*")
			m := &maker{
				walker: w, from: from.then(label), dir: absolute(folder), overrides: overrides,
				variables: map[string][]string{}, values: map[string]string{}, made: map[string]bool{}, marked: map[string]bool{},
			}
			m.run(a.values(fileFlags), folder, goals)
		})
	}
}

// A maker is one run of make.
type maker struct {
	*walker
	from      trail
	dir       string
	overrides []string

	files     []string
	roots     []*tree.Node
	variables map[string][]string // each one's assignments, in order
	rules     map[string][]makeRule
	patterns  []makeRule
	marked    map[string]bool
	made      map[string]bool

	// The state of expansion.
	values map[string]string
	bound  map[string]string
	// firstBranch picks, of assignments that replace one another, the first rather than the last.
	firstBranch, branches bool
	depth, work           int
}

type makeRule struct {
	target     string // expanded
	definition *tree.Node
}

func (m *maker) run(named []string, folder string, goals []string) {
	if len(named) == 0 {
		for _, name := range []string{"GNUmakefile", "Makefile"} {
			if named = append(named, name); m.tree.Has(files.Join(folder, name)) {
				break
			}
		}
	}
	for _, name := range named {
		m.include(name)
	}
	m.setUp()
	if len(goals) == 0 {
		m.reachPart("default")
		goals = strings.Fields(m.variable(".DEFAULT_GOAL"))
		for _, root := range m.roots {
			goals = append(goals, strings.Fields(m.expand(root.Value("default")))...)
		}
		goals = slices.DeleteFunc(goals, func(goal string) bool { return goal == command.Unknown })
		if _, chosen := m.variables[".DEFAULT_GOAL"]; chosen || len(m.roots) == 1 {
			goals = goals[:min(1, len(goals))]
		}
	}
	// make first brings its own files up to date.
	for _, goal := range slices.Concat(goals, strings.Fields(ambientTargets), named) {
		m.want(goal, true)
	}
}

func (m *maker) include(name string) {
	for _, candidate := range m.candidates(m.from, m.dir, name) {
		paths := []string{candidate}
		if isPattern(candidate) {
			m.markAll(m.from, candidate, catalog.Makefile, "setup")
			paths = m.matching(candidate)
		}
		for _, path := range paths {
			if slices.Contains(m.files, path) || !m.step() {
				continue
			}
			m.files = append(m.files, path)
			// What was reached before this file was read is reached in it too.
			for _, part := range append(slices.Sorted(maps.Keys(m.marked)), "setup") {
				m.mark(m.from, path, catalog.Makefile, part)
			}
			m.load(path)
		}
	}
}

func (m *maker) load(path string) {
	root := m.read(catalog.Makefile, path)
	if root == nil {
		return
	}
	m.roots, m.from.file = append(m.roots, root), path
	for _, variable := range root.Get("variables").Fields() {
		m.variables[variable.Key] = append(m.variables[variable.Key], variable.Strings()...)
	}
	clear(m.values)
	for _, line := range root.Get("setup", "include").Strings() {
		if expanded := m.expand(line); !strings.HasPrefix(line, "#if") {
			for name := range strings.FieldsSeq(expanded) {
				m.include(name)
			}
		}
	}
}

// setUp does what make does while it reads, and indexes the rules.
func (m *maker) setUp() {
	for name := range strings.FieldsSeq(ambientVariables) {
		m.variable(name)
	}
	m.rules = map[string][]makeRule{}
	for _, root := range m.roots {
		for _, line := range root.Get("setup", "run").Strings() {
			words := strings.Fields(m.expand(line))
			if len(words) == 0 || words[0] != "export" {
				continue
			}
			for _, name := range words[1:] {
				m.variable(name)
			}
			if len(words) == 1 {
				m.reachPart("variables/*")
			}
		}
		for _, definition := range root.Get("targets").Fields() {
			// Naming a rule reaches no variable, or every rule would be reached.
			quiet := *m
			quiet.files, quiet.marked, quiet.values = nil, map[string]bool{}, map[string]string{}
			for target := range strings.FieldsSeq(quiet.expand(definition.Key)) {
				if rule := (makeRule{strings.TrimPrefix(target, "./"), definition}); strings.ContainsAny(target, "%"+command.Unknown) {
					m.patterns = append(m.patterns, rule)
				} else {
					m.rules[rule.target] = append(m.rules[rule.target], rule)
				}
			}
			m.work = quiet.work
		}
	}
	if m.rules[".EXPORT_ALL_VARIABLES"] != nil {
		m.reachPart("variables/*")
	}
}

// reachPart marks a part in every file of this run, since any of them may add to it.
func (m *maker) reachPart(part string) {
	if m.marked[part] {
		return
	}
	m.marked[part] = true
	for _, file := range m.files {
		m.mark(m.from, file, catalog.Makefile, part)
	}
}

var makeWildcards = strings.NewReplacer("%", "*", command.Unknown, "*")

// want reaches a target, its prerequisites and its recipe.
func (m *maker) want(target string, isGoal bool) {
	const maxTargetLength = 300 // a pattern rule can lengthen its prerequisite for ever
	target = strings.TrimPrefix(target, "./")
	if m.made[target] || len(target) > maxTargetLength || target == "|" || target == command.Unknown && !isGoal || !m.step() {
		return
	}
	m.made[target] = true
	m.reachPart("targets/" + strings.ReplaceAll(target, command.Unknown, "*"))
	rules := m.rules[target]
	if strings.Contains(target, command.Unknown) {
		for _, name := range slices.Sorted(maps.Keys(m.rules)) {
			if glob.Name(makeWildcards.Replace(target), name) && name != ".PHONY" {
				m.want(name, false)
			}
		}
	}
	hasRecipe := slices.ContainsFunc(rules, func(r makeRule) bool { return r.definition.Get("run") != nil })
	if !hasRecipe && target[0] != '.' {
		for _, rule := range m.patterns {
			if rule.target != command.Unknown && !m.made["%"+rule.target+target[max(0, len(target)-8):]] && glob.Name(makeWildcards.Replace(rule.target), target) {
				m.made["%"+rule.target+target[max(0, len(target)-8):]] = true
				rules = append(slices.Clip(rules), rule)
			}
		}
		if strings.HasSuffix(target, ".o") {
			for name := range strings.FieldsSeq(implicitVariables) {
				m.variable(name)
			}
		}
	}
	for _, rule := range rules {
		m.apply(rule, target)
	}
}

func (m *maker) apply(rule makeRule, target string) {
	m.reachPart("targets/" + rule.definition.Key)
	m.expand(rule.definition.Key)
	prefix, suffix, _ := strings.Cut(rule.target, "%")
	stem := strings.TrimSuffix(strings.TrimPrefix(target, prefix), suffix)
	var needs []string
	for _, line := range rule.definition.Get("needs").Strings() {
		if expanded := m.expand(line); !strings.HasPrefix(line, "#if") {
			needs = append(needs, strings.Fields(strings.ReplaceAll(expanded, "%", stem))...)
		}
	}
	bound := map[string]string{"@": target, "*": stem, "^": strings.Join(needs, " "), "<": strings.Join(needs[:min(1, len(needs))], "")}
	for _, setting := range rule.definition.Get("set").Strings() {
		if name, _, value, ok := tree.Assignment(setting); ok {
			bound[name[strings.LastIndexByte(name, ' ')+1:]] = m.expand(value)
		}
	}
	for _, m.firstBranch = range []bool{false, true} {
		if m.firstBranch && !m.branches {
			break
		}
		var lines []string
		for _, line := range rule.definition.Get("run").Strings() {
			lines = append(lines, m.expandWith(line, bound))
		}
		m.runRecipe(lines)
	}
	m.firstBranch = false
	for _, need := range needs {
		m.want(need, false)
	}
}

func (m *maker) runRecipe(lines []string) {
	for i, line := range lines {
		var commands []string
		for piece := range strings.Lines(line) {
			if last := len(commands) - 1; last < 0 || !strings.HasSuffix(commands[last], "\\\n") {
				piece = strings.TrimLeft(piece, "@-+ \t")
			}
			commands = append(commands, piece)
		}
		lines[i] = strings.Join(commands, "")
	}
	if m.rules[".ONESHELL"] != nil {
		lines = []string{strings.Join(lines, "\n")}
	}
	for _, line := range lines {
		m.runOnce(line)
	}
}
