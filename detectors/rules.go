package detectors

import (
	"maps"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// A Rule is a kind of finding. It marshals to the JSON that `holdgate rules` prints.
type Rule struct {
	// ID is what Finding.Rule holds, and what a policy names.
	ID string `json:"id"`
	// Tool and When are the usual ones, and Severity is that of a hold that gains nothing and is not contained.
	Tool     string   `json:"tool"`
	When     string   `json:"when"`
	Severity Severity `json:"severity"`
	// Paths are glob patterns for where the rule looks. It is empty, and never nil, for a rule that is tied to no path.
	Paths []string `json:"paths"`
	// Doc says in a few sentences of Markdown what holds, why, and what does not.
	Doc string `json:"doc"`
}

// Occasion puts When in words, such as "when the folder is opened".
func (r Rule) Occasion() string { return surface.When(r.When).Words() }

// Allowable reports whether a policy can turn the rule's holds into notices.
func (r Rule) Allowable() bool {
	return r.ID != limitRule.ID && r.ID != brokenPolicyRule.ID && r.ID != catalog.Policy.ID
}

// Rules returns every rule, in order of id.
func Rules() []Rule {
	byID := map[string]Rule{}
	for _, declared := range declarations() {
		rule, known := byID[declared.ID]
		if !known {
			rule = Rule{
				ID: declared.ID, Tool: declared.Tool, When: string(declared.When),
				Severity: usualSeverity(declared), Paths: []string{}, Doc: declared.Doc,
			}
		}
		for pattern := range strings.FieldsSeq(declared.Paths) {
			if !slices.Contains(rule.Paths, pattern) {
				rule.Paths = append(rule.Paths, pattern)
			}
		}
		byID[rule.ID] = rule
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b Rule) int { return strings.Compare(a.ID, b.ID) })
}

func usualSeverity(sf *surface.Surface) Severity {
	d := draft{Finding: Finding{Power: Power(sf.When.Power())}, isGrave: sf.Grave}
	switch {
	case sf.Format == tree.Prose:
		d.extent = surface.PlainProse
	case strings.HasPrefix(sf.ID, "signal/"):
		d.gainSignal("")
	case len(sf.Keys) > 0 && !sf.Default.Holds() && !slices.ContainsFunc(sf.Keys, func(key surface.Key) bool { return key.Role.Holds() }):
		return Info
	}
	return d.severity()
}

// CanBeCritical reports whether some hold under the rule may be critical.
func (r Rule) CanBeCritical() bool {
	runsNothing := []string{migrationRule.ID, protectionRule.ID, submoduleRule.ID, unreadableRule.ID}
	return r.Severity == Critical || r.Severity != Info && surface.When(r.When).Power() != "" && !slices.Contains(runsNothing, r.ID)
}

// declarations returns every surface, and a bare one for each rule that has none.
func declarations() []*surface.Surface {
	all := catalog.All()
	pathless := []surface.Rule{symlinkRule, submoduleRule, embeddedRule, nameRule, unreadableRule, limitRule, listedRule, brokenPolicyRule, unknownRule}
	for _, rule := range append(pathless, contentRules...) {
		all = append(all, &surface.Surface{Rule: rule})
	}
	return all
}
