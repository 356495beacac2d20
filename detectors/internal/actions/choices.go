package actions

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/expression"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

var secretIndex = clue.Pattern(`(?i)\bsecrets\s*\[([^\]]+)\]`)

// chosen returns the runners, environments and secrets that a job names by an input or its matrix, as far as those are written out.
func (m *Model) chosen(j *job) (facts []fact) {
	// A value gives a grant for each name in it.
	for _, g := range slices.Compact(slices.Clone(j.grants)) {
		var texts []string
		switch text := g.item.Text(); {
		case g.Kind == surface.Secret && g.Name == surface.EverySecret:
			for _, match := range secretIndex().FindAllStringSubmatch(text, -1) {
				texts = append(texts, "${{"+match[1]+"}}")
			}
		case (g.Kind == surface.Runner || g.Kind == surface.Environment) && strings.Contains(g.Name, "inputs"):
			texts = []string{text}
		}
		for _, text := range texts {
			if !m.spend(1) {
				return nil
			}
			c := choice{Model: m, seen: map[place]bool{}, places: j.placesOf(g)}
			for _, name := range c.valuesOf(j, text) {
				if g.Kind == surface.Secret {
					name = strings.ToUpper(name)
				}
				isFree := g.Kind == surface.Runner && clue.Among(strings.ToLower(name), standardRunners) || name == "GITHUB_TOKEN"
				if name != "" && !isFree && !strings.Contains(name, expression.Any) {
					facts = append(facts, fact{Access: surface.Access{Kind: g.Kind, Name: name}, places: c.places})
				}
			}
		}
	}
	return facts
}

// A choice traces a value back through the callers, and keeps the places that it has read.
type choice struct {
	*Model
	seen   map[place]bool
	places []place
}

func (c *choice) valuesOf(j *job, text string) []string {
	return expression.Parse(text).Values(func(path string) (values []string) {
		name, isInput := strings.CutPrefix(strings.TrimPrefix(path, "github.event."), "inputs.")
		if !isInput {
			c.places = append(c.places, place{j.file, j.item.Kid("strategy")})
			return valuesIn(j.item, "${{"+path+"}}")
		}
		for _, caller := range j.file.calls {
			values = append(values, c.given(caller.from, field(caller.at.Kid("with"), name))...)
		}
		for _, trigger := range j.file.root.Kid("on").Members() {
			declared := field(trigger.Kid("inputs"), name)
			for _, value := range append(slices.Clip(declared.Kid("options").Members()), declared.Kid("default")) {
				values = append(values, c.given(j, value)...)
			}
		}
		slices.Sort(values)
		return slices.Compact(values)
	})
}

// given returns what a value hands to an input. One that is computed at run time stands as it is written.
func (c *choice) given(j *job, value *surface.Item) []string {
	at := place{j.file, value}
	if !c.spend(1) || value == nil || c.seen[at] {
		return nil
	}
	c.seen[at], c.places = true, append(c.places, at)
	return asWritten(c.valuesOf(j, value.Text()), value)
}
