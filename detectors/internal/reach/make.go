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
	"github.com/holdgate/holdgate/detectors/internal/limit"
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
func (w *walker) make(from trail, c *command.Call) {
	const dirFlags, fileFlags = "-C --directory", "-f --file --makefile"
	words := slices.Clone(c.Args)
	for i := 1; i < len(words); i++ {
		if clue.Among(words[i-1], "-j -l --jobs") && strings.Trim(words[i], "0123456789"+command.Unknown) == "" {
			words[i] = "-j"
		}
	}
	a := command.AllFlags(words, dirFlags+" "+fileFlags+" -I -o -W")
	if a.Has("--version -v") {
		return
	}
	var goals, overrides []string
	for _, operand := range a.Operands {
		if command.IsAssignment(operand) {
			overrides = append(overrides, operand)
		} else if operand != command.Unknown && operand != "" || len(a.Operands) == 1 {
			goals = append(goals, operand)
		}
	}
	named, given := a.Values(fileFlags), w.leadingToFiles(from, c)
	for _, folder := range w.folders(from, a.Dir(c.Dir(), dirFlags)) {
		id := strings.Join(slices.Concat([]string{folder}, named, overrides, asSettings(given)), "\x00")
		label := command.Pattern(strings.Join(append([]string{"make"}, goals...), " "))
		w.once(from, visit{catalog.Makefile, folder, label, id}, label, func(from trail) {
			reading, isNew := w.enter(from, visit{catalog.Makefile, folder, "setup", id}, "")
			if isNew {
				w.makers[id] = newMaker(w, id, reading, folder, overrides)
				w.makers[id].environment = maps.Clone(given)
				w.makers[id].readFiles(named, folder)
			}
			if m := w.makers[id]; m != nil {
				m.run(from, goals)
			}
		})
	}
}

// A maker is make in one folder, with one set of files and overrides. Calls that differ only in their goals share it.
type maker struct {
	*walker
	id, dir string
	// from is what is being followed: the reading of the files, a target or a variable.
	from trail
	// reading has the parts that are reached in every file, since any of them may add to any part.
	reading *reading

	included map[string]bool
	lastFile string
	roots    []*tree.Node
	// variables has each one's assignments in order, and overrides those from the command line.
	variables, overrides map[string][]string
	rules                map[string][]makeRule
	names                []string
	patterns             []makeRule
	// environment has the variables that make is started with, and then also those that it exports. exportsID tells them from another's.
	environment map[string][]string
	exportsID   string
	// inherited has the variables that the targets which led to the present one have set.
	inherited map[string]string
	expansion
}

type makeRule struct {
	target     string // expanded
	definition *tree.Node
}

func newMaker(w *walker, id string, from trail, folder string, overrides []string) *maker {
	m := &maker{
		walker: w, id: id, dir: absolute(folder), from: from, reading: &reading{surface: catalog.Makefile}, included: map[string]bool{},
		variables: map[string][]string{}, overrides: map[string][]string{}, rules: map[string][]makeRule{}, expansion: newExpansion(),
	}
	for _, override := range overrides {
		name, _, _, _ := tree.Assignment(override)
		m.overrides[name] = append(m.overrides[name], override)
	}
	return m
}

func (m *maker) readFiles(named []string, folder string) {
	if len(named) == 0 {
		for _, name := range []string{"GNUmakefile", "Makefile"} {
			if named = append(named, name); m.tree.Has(files.Join(folder, name)) {
				break
			}
		}
	}
	m.reachPart("setup")
	for _, name := range named {
		m.include(name)
	}
	m.setUp()
	// make first brings its own files up to date.
	for _, target := range slices.Concat(strings.Fields(ambientTargets), named) {
		m.want(target, nil)
	}
}

func (m *maker) run(from trail, goals []string) {
	if m.from, m.inherited = from, nil; len(goals) == 0 {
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
	for _, goal := range goals {
		m.want(command.Pattern(goal), nil)
	}
}

func (m *maker) include(name string) {
	for _, candidate := range m.candidates(m.from, m.dir, name) {
		for _, path := range append(slices.Clip(m.matching(candidate)), candidate) {
			if !m.included[path] {
				m.included[path] = true
				if entry := m.register(m.reading, path); entry.IsFile() {
					m.loadFile(path, entry)
				}
			}
		}
	}
}

func (m *maker) loadFile(path string, entry files.Entry) {
	root := m.retain(m.readEntry(catalog.Makefile, path, entry).Value())
	if root == nil {
		return
	}
	m.roots, m.from.file, m.lastFile = append(m.roots, root), path, path
	for _, variable := range root.Get("variables").Fields() {
		m.variables[variable.Key] = append(m.variables[variable.Key], variable.Strings()...)
	}
	m.forget()
	for _, line := range root.Get("setup", "include").Strings() {
		m.inEachChoice(nil, func() {
			if expanded := m.expand(line); !strings.HasPrefix(line, "#if") {
				for name := range strings.FieldsSeq(expanded) {
					m.include(name)
				}
			}
		})
	}
}

// setUp does what make does while it reads, and indexes the rules.
func (m *maker) setUp() {
	for name := range strings.FieldsSeq(ambientVariables) {
		m.variable(name)
	}
	// A recipe gets the loader's variables without an export, as it mostly has them already.
	exported := slices.AppendSeq(slices.Clone(command.LoaderVariables), maps.Keys(m.overrides))
	for _, root := range m.roots {
		for _, line := range root.Get("setup", "run").Strings() {
			words := strings.Fields(m.expand(line))
			if len(words) == 0 || words[0] != "export" {
				continue
			}
			for _, name := range words[1:] {
				m.variable(name)
			}
			exported = append(exported, words[1:]...)
			if len(words) == 1 {
				m.reachPart("variables/*")
			}
		}
	}
	m.export(exported)
	// Naming a rule reaches no variable, or every rule would be reached.
	m.forget()
	m.quiet = true
	for _, root := range m.roots {
		for _, definition := range root.Get("targets").Fields() {
			for target := range strings.FieldsSeq(m.expand(definition.Key)) {
				m.addRule(makeRule{strings.TrimPrefix(target, "./"), definition})
			}
		}
	}
	m.forget()
	if m.quiet = false; m.rules[".EXPORT_ALL_VARIABLES"] != nil {
		m.reachPart("variables/*")
	}
}

func (m *maker) addRule(rule makeRule) {
	switch {
	case !m.spend(1) || !m.tree.Spend(limit.ExpandedText, mapEntrySize) || rule.target == command.Unknown:
	case strings.ContainsAny(rule.target, "%"+command.Unknown):
		m.patterns = append(m.patterns, rule)
	default:
		if m.rules[rule.target] == nil && rule.target != ".PHONY" {
			m.names = append(m.names, rule.target)
		}
		m.rules[rule.target] = append(m.rules[rule.target], rule)
	}
}

func (m *maker) reachPart(part string) {
	if !m.quiet {
		m.markPart(m.from, m.reading, part)
	}
}

var makeWildcards = strings.NewReplacer("%", "*", command.Unknown, "*")

// want reaches a target, its prerequisites and its recipe. implied has the pattern rules that led to it.
func (m *maker) want(target string, implied *stack) {
	if target = strings.TrimPrefix(target, "./"); target == "" || target == "|" || target == command.Unknown {
		return
	}
	inherited, context := m.inherited, m.id
	for _, name := range slices.Sorted(maps.Keys(inherited)) {
		context += "\x00" + name + "=" + inherited[name]
	}
	m.once(m.from, visit{catalog.Makefile, "", "targets/" + target, context}, "", func(from trail) {
		m.from, m.from.file, m.inherited = from, m.lastFile, inherited
		m.reachPart("targets/" + command.Pattern(target))
		rules := m.rules[target]
		if strings.Contains(target, command.Unknown) || isPattern(target) {
			for _, name := range m.named(command.Pattern(target), false, m.names) {
				m.want(name, nil)
			}
		}
		for _, rule := range rules {
			m.apply(rule, target, nil)
		}
		if target[0] != '.' && !slices.ContainsFunc(rules, func(r makeRule) bool { return r.definition.Get("run") != nil }) {
			m.imply(target, implied)
		}
	})
}

// imply applies the pattern rules to a target with no recipe. As in make, none is used twice in one chain.
func (m *maker) imply(target string, implied *stack) {
	m.spend(len(m.patterns) / matchesPerStep)
	for _, rule := range m.patterns {
		if glob.Name(makeWildcards.Replace(rule.target), target) && !m.isOn(implied, rule.target) {
			m.apply(rule, target, &stack{rule.target, implied})
		}
	}
	if strings.HasSuffix(target, ".o") {
		for name := range strings.FieldsSeq(implicitVariables) {
			m.variable(name)
		}
	}
}

func (m *maker) apply(rule makeRule, target string, implied *stack) {
	m.reachPart("targets/" + rule.definition.Key)
	m.expand(rule.definition.Key)
	prefix, suffix, _ := strings.Cut(rule.target, "%")
	stem := strings.TrimSuffix(strings.TrimPrefix(target, prefix), suffix)
	bound := map[string]string{"@": target, "*": stem}
	maps.Copy(bound, m.inherited)
	var needs []string
	outer, passed := m.inherited, map[string]string{}
	m.inEachChoice(bound, func() {
		var own []string
		for _, line := range rule.definition.Get("needs").Strings() {
			if expanded := m.expand(line); !strings.HasPrefix(line, "#if") {
				own = append(own, strings.Fields(strings.ReplaceAll(expanded, "%", stem))...)
			}
		}
		needs = append(needs, own...)
		settings := map[string]string{"^": strings.Join(own, " "), "<": strings.Join(own[:min(1, len(own))], "")}
		for _, setting := range rule.definition.Get("set").Strings() {
			if name, _, value, ok := tree.Assignment(setting); ok {
				name = name[strings.LastIndexByte(name, ' ')+1:]
				if settings[name] = m.expand(value); slices.ContainsFunc(strings.Fields(settings[name]), command.MayBeRun) {
					passed[name] = settings[name]
				}
			}
		}
		m.with(settings, func() {
			var lines []string
			for _, line := range rule.definition.Get("run").Strings() {
				lines = append(lines, m.expand(line))
			}
			m.runRecipe(lines)
		})
	})
	if len(passed) > 0 {
		m.inherited = map[string]string{}
		maps.Copy(m.inherited, outer)
		maps.Copy(m.inherited, passed)
	}
	for _, need := range needs {
		m.want(need, implied)
	}
	m.inherited = outer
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
