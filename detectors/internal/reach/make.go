package reach

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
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
				w.makers[id] = newMaker(w, strconv.Itoa(len(w.makers)), reading, folder, overrides)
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
	// id is short, since each variable and target has it in its visit.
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
	// rulesForMany each stand for a list of a compiler's files. Unlike patterns, they add to a target's own.
	patterns, rulesForMany []makeRule
	// compiled has the first few files of a compiler that were wanted, and compiledFolders the first few folders of the rest.
	compiled, compiledFolders map[string]bool
	// environment has the variables that make is started with, and then also those that it exports. exportsID tells them from another's.
	environment map[string][]string
	exportsID   string
	// settings are in force for the present target, and inherited for its prerequisites.
	settings, inherited makeSettings
	expansion
}

type makeRule struct {
	target     string // expanded
	definition *tree.Node
}

func newMaker(w *walker, id string, from trail, folder string, overrides []string) *maker {
	m := &maker{
		walker: w, id: id, dir: absolute(folder), from: from, reading: &reading{surface: catalog.Makefile}, included: map[string]bool{},
		variables: map[string][]string{}, overrides: map[string][]string{}, rules: map[string][]makeRule{},
		compiled: map[string]bool{}, compiledFolders: map[string]bool{}, expansion: newExpansion(),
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
	m.dropPassingText()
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
			for target := range strings.FieldsSeq(m.withFewCompiled(m.expand(definition.Key))) {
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
	case !m.spend(1) || !m.tree.Spend(limit.ExpandedText, mapEntrySize+len(rule.target)) || rule.target == command.Unknown:
	case strings.Contains(rule.target, anyStem):
		m.rulesForMany = append(m.rulesForMany, rule)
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
