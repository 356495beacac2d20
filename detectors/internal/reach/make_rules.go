package reach

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// want reaches a target, its prerequisites and its recipe. implied has the pattern rules that led to it.
func (m *maker) want(target string, implied *stack) {
	if target = strings.TrimPrefix(target, "./"); target == "" || target == "|" || target == command.Unknown {
		return
	}
	target = m.asOneOfMany(target)
	inherited, context := m.inherited, m.id
	for _, name := range slices.Sorted(maps.Keys(inherited)) {
		context += "\x00" + name + "=" + inherited[name]
	}
	m.once(m.from, visit{catalog.Makefile, "", "targets/" + target, context}, "", func(from trail) {
		m.from, m.from.file, m.settings, m.inherited = from, m.lastFile, inherited, inherited
		defer m.dropPassingText()
		m.reachPart("targets/" + command.Pattern(target))
		rules := m.rules[target]
		if isPattern(command.Pattern(target)) {
			for _, name := range m.named(command.Pattern(target), false, m.names) {
				m.want(name, nil)
			}
		}
		m.spend((len(m.rulesForMany) + len(m.patterns)) / matchesPerStep)
		applying := slices.Clip(rules)
		for _, rule := range m.rulesForMany {
			// A goal that is not known may be any of them.
			if _, mayMatch := stemOf(rule.target, target); mayMatch || glob.Name(command.Pattern(target), rule.target) {
				applying = append(applying, rule)
			}
		}
		for _, rule := range m.patterns {
			if rule.definition.Get("set") != nil && rule.matches(target) {
				m.takeSettings(rule)
			}
		}
		for _, rule := range applying {
			m.takeSettings(rule)
		}
		for _, rule := range rules {
			m.apply(rule, target, nil)
		}
		for _, rule := range applying[len(rules):] {
			m.apply(rule, target, implied)
		}
		if target[0] != '.' && !slices.ContainsFunc(rules, makeRule.hasRecipe) {
			m.imply(target, implied)
		}
	})
}

func (r makeRule) hasRecipe() bool { return r.definition.Get("run") != nil }

// folderAside returns the folder that make leaves out when it matches a pattern which has none.
func (r makeRule) folderAside(target string) (folder string) {
	if strings.Index(r.target, "%") > 0 && !strings.Contains(r.target, "/") {
		folder, _ = path.Split(target)
	}
	return folder
}

func (r makeRule) matches(target string) bool {
	_, mayMatch := stemOf(r.folderAside(target)+r.target, target)
	return mayMatch
}

// imply applies the pattern rules to a target with no recipe. As in make, none is used twice in one chain.
func (m *maker) imply(target string, implied *stack) {
	for _, rule := range m.patterns {
		if rule.matches(target) && !m.isOn(implied, rule.target) {
			m.apply(rule, target, &stack{rule.target, implied})
		}
	}
	if stem, isObject := strings.CutSuffix(target, ".o"); isObject {
		for _, source := range []string{stem + ".c", stem + ".cc", stem + ".cpp"} {
			if m.rules[source] != nil || strings.Contains(source, anyStem) {
				m.want(source, implied)
			}
		}
		for name := range strings.FieldsSeq(implicitVariables) {
			m.variable(name)
		}
	}
}

func (m *maker) apply(rule makeRule, target string, implied *stack) {
	m.reachPart("targets/" + rule.definition.Key)
	// The rule's names may be thousands, so its targets share what they reach.
	if names, isNew := m.enter(m.from, visit{catalog.Makefile, rule.definition.Key, "names", m.id}, ""); isNew {
		outer := m.from
		m.from = names
		m.expand(rule.definition.Key)
		m.from = outer
	}
	lines, pattern := slices.Clone(rule.definition.Get("needs").Strings()), rule.target
	for i, line := range lines {
		// A static rule has its pattern before its prerequisites.
		if at := tree.IndexOutsideReferences(line, ":"); at > 0 && !strings.HasPrefix(line, "#if") {
			if static := strings.TrimSpace(m.expand(line[:at])); strings.Contains(static, "%") {
				pattern, lines[i] = strings.TrimPrefix(static, "./"), line[at+1:]
			}
		}
	}
	folder := rule.folderAside(target)
	stem, _ := stemOf(folder+pattern, target)
	bound := map[string]string{"@": target, "*": folder + stem}
	maps.Copy(bound, m.settings)
	var needs []string
	m.inEachChoice(bound, func() {
		var own []string
		for _, line := range lines {
			if expanded := m.expand(line); !strings.HasPrefix(line, "#if") {
				for need := range strings.FieldsSeq(m.withFewCompiled(expanded)) {
					if strings.Contains(need, "%") {
						need = folder + strings.ReplaceAll(need, "%", stem)
					}
					own = append(own, need)
				}
			}
		}
		needs = append(needs, own...)
		m.with(map[string]string{"^": strings.Join(own, " "), "<": strings.Join(own[:min(1, len(own))], "")}, func() {
			var recipe []string
			for _, line := range rule.definition.Get("run").Strings() {
				recipe = append(recipe, m.expand(line))
			}
			m.runRecipe(recipe)
		})
	})
	for _, need := range needs {
		m.want(need, implied)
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
