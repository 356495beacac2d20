// Package policycheck tells the author of a policy file what is wrong with it, what in it has no
// effect, and what it says.
package policycheck

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/suggest"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// Parse reads a policy, or a floor as it applies to a repository that it does not list.
// A mistake in the file is a *policy.Error.
func Parse(data []byte, isFloor bool) (*policy.Policy, error) {
	floor, floorErr := policy.ParseFloor(data)
	if isFloor {
		return floor.For(""), floorErr
	}
	p, err := policy.Parse(data)
	if mistake, ok := errors.AsType[*policy.Error](err); ok && floorErr == nil {
		mistake.Message += ". If this file is a floor, add --floor"
	}
	return p, err
}

// A Warning is about a line that is valid, and has no effect or more than its author may think.
type Warning struct {
	Line    int
	Message string
}

// Warnings returns one for each glob under an allowance's `rules` that can allow nothing,
// and for each allowance that can let a critical change through.
func Warnings(p *policy.Policy) []Warning {
	var warnings []Warning
	rules := detectors.Rules()
	for _, entry := range p.Allow {
		for _, glob := range entry.Rules {
			if reason := whyUseless(rules, glob); reason != "" {
				warnings = append(warnings, Warning{entry.Line, reason})
			}
		}
		if entry.UpTo == "" && slices.ContainsFunc(matching(rules, entry.Rules), func(rule detectors.Rule) bool { return rule.Allowable() && rule.CanBeCritical() }) {
			warnings = append(warnings, Warning{entry.Line, "this entry can let a critical change through, such as a new secret on a trigger that outsiders fire; " +
				"add up_to: low, medium or high"})
		}
	}
	return warnings
}

// matching returns the rules that an allowance with these globs names.
func matching(rules []detectors.Rule, globs []string) []detectors.Rule {
	// To ask a policy is to match exactly as a scan does.
	alone := policy.Policy{Allow: []policy.Allowance{{Paths: []string{"file"}, Rules: globs}}}
	return slices.DeleteFunc(slices.Clone(rules), func(rule detectors.Rule) bool {
		_, allowed := alone.Allows("file", rule.ID)
		return !allowed
	})
}

// whyUseless returns "" for a glob that can allow something.
func whyUseless(rules []detectors.Rule, glob string) string {
	matched := matching(rules, []string{glob})
	if slices.ContainsFunc(matched, detectors.Rule.Allowable) {
		return ""
	}
	if len(matched) > 0 {
		return fmt.Sprintf("%q matches only rules that no policy can allow", glob)
	}
	near := suggest.Rules(rules, strings.ToLower(strings.TrimRight(glob, "/*")))
	if len(near) == 0 {
		return fmt.Sprintf("%q matches no rule; `holdgate rules` lists them all", glob)
	}
	if _, thing, _ := strings.Cut(glob, "/"); strings.Trim(thing, "*") == "" { // a whole family may be meant
		family, _, _ := strings.Cut(near[0], "/")
		near = []string{near[0], family + "/*"}
	}
	return fmt.Sprintf("%q matches no rule; did you mean %s?", glob, strings.Join(near, " or "))
}
