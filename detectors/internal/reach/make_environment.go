package reach

import (
	"maps"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/command"
)

// leadingToFiles returns the variables of a call that name a script of the repository. With all of them, few calls of make would be alike.
func (w *walker) leadingToFiles(from trail, c *command.Call) map[string][]string {
	vars := map[string][]string{}
	for name, values := range c.Environment() {
		if slices.Contains(command.LoaderVariables, name) || slices.ContainsFunc(values, func(value string) bool {
			first, _, _ := strings.Cut(value, " ")
			return command.MayBeRun(first) && slices.ContainsFunc(w.candidates(from, c.Dir(), first), func(file string) bool { return w.tree.At(file).IsFile() })
		}) {
			vars[name] = values
		}
	}
	return vars
}

func asSettings(vars map[string][]string) (settings []string) {
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		settings = append(settings, name+"="+strings.Join(vars[name], "\x00"))
	}
	return settings
}

// export gives recipes the named variables and those assigned with `export`, where they may lead to a file. It also starts their shell.
func (m *maker) export(names []string) {
	for name, assignments := range m.variables {
		if slices.ContainsFunc(assignments, func(assignment string) bool { return strings.HasPrefix(assignment, "export ") }) {
			names = append(names, name)
		}
	}
	exports := map[string][]string{}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if m.variables[name] == nil && m.overrides[name] == nil {
			continue
		}
		m.inEachChoice(nil, func() {
			// A shell would expand what it is given again.
			if value := m.variable(name); strings.Contains(value, "/") && !strings.ContainsAny(value, "${") {
				exports[name] = append(exports[name], value)
			}
		})
	}
	for name, values := range exports {
		m.environment[name] = command.Union(m.tree.Budget, m.environment[name], values)
	}
	m.exportsID = strings.Join(asSettings(m.environment), "\x00")
	if m.variables["SHELL"] != nil {
		m.inEachChoice(nil, func() { m.runOnce(m.variable("SHELL")) })
	}
}
