package reach

import (
	"maps"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// makeSettings has assignments that rules make for their targets alone, as in "lint: CHECKS += a".
// They count as further ones of the variable. Those of a variable are bound as one text, under its settingsName.
type makeSettings map[string]string

const settingSeparator = "\x00"

// settingsName is no variable's, since it has a space.
func settingsName(variable string) string { return " " + variable }

func (s makeSettings) with(variable, assignment string) makeSettings {
	name, more := settingsName(variable), makeSettings{}
	if maps.Copy(more, s); !strings.Contains(s[name]+settingSeparator, settingSeparator+assignment+settingSeparator) {
		more[name] += settingSeparator + assignment
	}
	return more
}

// takeSettings puts a rule's settings in force for the present target. Its prerequisites inherit those that may name something to run.
func (m *maker) takeSettings(rule makeRule) {
	for _, setting := range rule.definition.Get("set").Strings() {
		m.reachPart("targets/" + rule.definition.Key)
		name, _, value, ok := tree.Assignment(setting)
		if !ok || !m.spend(1+len(m.settings)+len(m.settings[settingsName(name)])/bytesPerStep) {
			continue
		}
		name = name[strings.LastIndexByte(name, ' ')+1:]
		mayRun := false
		m.inEachChoice(m.settings, func() {
			mayRun = slices.ContainsFunc(strings.Fields(m.expand(value)), command.MayBeRun) || mayRun
		})
		if m.settings = m.settings.with(name, setting); mayRun {
			m.inherited = m.inherited.with(name, setting)
		}
	}
}

// settingsOf returns the assignments that are in force for a variable.
func (m *maker) settingsOf(variable string) []string {
	name := settingsName(variable)
	if !m.bindable[name] {
		return nil
	}
	m.dependOn(name)
	return strings.Split(m.bound[name].text, settingSeparator)[1:]
}
