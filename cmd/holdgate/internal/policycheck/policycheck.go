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

// A Checker checks the files that bear on one repository. Defaults must come before the policy that they are for.
type Checker struct {
	// Repo is "owner/name", or empty if that is not known.
	Repo     string
	defaults *policy.Defaults
}

// A Result is for a valid file. A mistake in one is a *policy.Error.
type Result struct {
	Warnings []Warning
	Summary  string
}

// Defaults checks an operator's defaults.
func (c *Checker) Defaults(data []byte) (_ Result, err error) {
	if c.defaults, err = policy.ParseDefaults(data); err != nil {
		return Result{}, err
	}
	written, enforced := c.defaults.AsWritten()
	return Result{warnings(written), summary(written) + summaryLine("Enforces", commas(enforced))}, nil
}

// Floor checks an operator's floor.
func (*Checker) Floor(data []byte) (Result, error) {
	floor, err := policy.ParseFloor(data)
	if err != nil {
		return Result{}, err
	}
	written, observed, enforced := floor.AsWritten()
	return Result{warnings(written), summary(written) + summaryLine("Observes", commas(observed)) + summaryLine("Enforces", commas(enforced))}, nil
}

// Policy checks a repository's own file, and sums it up as it stands over any defaults.
func (c *Checker) Policy(data []byte) (Result, error) {
	p, err := c.defaults.Parse(c.Repo, data)
	if mistake, ok := errors.AsType[*policy.Error](err); ok {
		if _, err := policy.ParseFloor(data); err == nil {
			mistake.Message += ". If this file is a floor, add --floor"
		}
		if _, err := policy.ParseDefaults(data); err == nil {
			mistake.Message += ". If this file is the operator's defaults, add --defaults"
		}
	}
	if err != nil {
		return Result{}, err
	}
	return Result{warnings(p), summary(p)}, nil
}

// A Warning is about a line that is valid, and has no effect or more than its author may think.
type Warning struct {
	Line    int
	Message string
}

// warnings returns one for each glob under an allowance's `rules` that can allow nothing,
// and for each allowance that can let a critical change through.
func warnings(p *policy.Policy) (warnings []Warning) {
	rules := detectors.Rules()
	for _, entry := range p.Allow {
		if entry.IsInherited {
			continue
		}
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
