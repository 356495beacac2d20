package enforce

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A guard is one check name, and the protected branches that must require it.
type guard struct {
	check string
	// label is the default branch's name or a pattern of the policy.
	label string
	// include and exclude select the branches in a ruleset.
	include, exclude []string
	// branches are those that exist.
	branches []string
}

// guards returns the default branch's guard, and one for each pattern of the policy.
func (s *site) guards(ctx context.Context) ([]guard, error) {
	nameOf := func(branch string) string { return gate.CheckName(branch, s.DefaultBranch, s.policy) }
	guards := []guard{{check: nameOf(s.DefaultBranch), label: s.DefaultBranch, include: []string{"~DEFAULT_BRANCH"}, branches: []string{s.DefaultBranch}}}
	if len(s.policy.Branches) == 0 {
		return guards, nil
	}
	branches, err := s.repo.BranchNames(ctx)
	if err != nil {
		return nil, err
	}
	// A branch gets one name only, so each ruleset must leave out what an earlier one covers.
	covered := []string{"refs/heads/" + s.DefaultBranch}
	for _, pattern := range s.policy.Branches {
		// The default policy keeps the pattern from being taken for a branch that an earlier one matches.
		g := guard{check: gate.CheckName(pattern, s.DefaultBranch, policy.Default()), label: pattern, include: refPatterns(pattern), exclude: slices.Clone(covered)}
		if slices.ContainsFunc(guards, func(earlier guard) bool { return earlier.check == g.check }) {
			continue
		}
		g.branches = slices.DeleteFunc(slices.Clone(branches), func(branch string) bool { return nameOf(branch) != g.check })
		guards, covered = append(guards, g), append(covered, g.include...)
	}
	return guards, nil
}

// refPatterns turns a glob of the policy into those of a ruleset, which have no braces and
// in which only "**/" crosses slashes.
func refPatterns(glob string) []string {
	if open := strings.LastIndexByte(glob, '{'); open >= 0 {
		if choices, rest, closed := strings.Cut(glob[open+1:], "}"); closed {
			var patterns []string
			for choice := range strings.SplitSeq(choices, ",") {
				patterns = append(patterns, refPatterns(glob[:open]+choice+rest)...)
			}
			slices.Sort(patterns)
			return slices.Compact(patterns)
		}
	}
	ref := "refs/heads/" + glob
	if folder, ok := strings.CutSuffix(ref, "/**"); ok {
		return slices.DeleteFunc([]string{folder, ref + "/*"}, func(p string) bool { return p == "refs/heads" })
	}
	return []string{ref}
}

// branchRules is what one branch requires, by both of GitHub's mechanisms.
type branchRules struct {
	github.MergeRules
	// classicErr is why classic protection is left out, if it is.
	classicErr error
}

func (s *site) rulesOf(ctx context.Context, branch string) (branchRules, error) {
	rules, err := s.repo.RulesetRules(ctx, branch)
	if err != nil {
		return branchRules{}, err
	}
	classic, err := s.repo.ClassicRules(ctx, branch)
	if err != nil && !github.IsRefusal(err) {
		return branchRules{}, err
	}
	rules.Checks = append(rules.Checks, classic.Checks...)
	rules.UpToDate, rules.AdminsExempt = rules.UpToDate || classic.UpToDate, classic.AdminsExempt
	return branchRules{rules, err}, nil
}

// pinned returns the requirements of a check that only the App can meet.
func (r branchRules) pinned(check string, app int64) []github.RequiredCheck {
	return slices.DeleteFunc(slices.Clone(r.Checks), func(c github.RequiredCheck) bool { return c.Name != check || c.App != app })
}

// gap says why the rules do not hold a merge for the check, or returns "".
func (r branchRules) gap(check string, app int64) string {
	switch {
	case len(r.pinned(check, app)) > 0 && (r.UpToDate || r.Queue):
		return ""
	case len(r.pinned(check, app)) > 0:
		return fmt.Sprintf("requires %q, but neither up-to-date branches nor a merge queue, so what is merged can differ from what was judged", check)
	}
	for _, required := range r.Checks {
		if required.Name == check && required.App <= 0 {
			return fmt.Sprintf("requires %q from any source, so anyone with write access can report it", check)
		}
	}
	return fmt.Sprintf("does not require %q from the App", check)
}

// sayStrays names the requirements that look like the check and that a pull request may never meet.
func (s *site) sayStrays(branch, check string, rules branchRules) {
	for _, required := range rules.Checks {
		switch {
		case required.Name == check && required.App > 0 && required.App != s.appID:
			s.say(failed, fmt.Sprintf("%s requires %q from App %d, which is another App.", branch, check, required.App),
				fmt.Sprintf("In Settings, under Rules or Branches, make %s its source.", s.appName()))
		case required.Name != check && (required.App == s.appID || required.App <= 0 && looksLikeOurs(required.Name)):
			s.say(failed, fmt.Sprintf("%s requires %q, but its pull requests get %q.", branch, required.Name, check),
				"In Settings, under Rules or Branches, remove that requirement.")
		}
	}
}

func looksLikeOurs(name string) bool {
	return name == "holdgate" || strings.HasPrefix(name, "holdgate: ") || strings.HasPrefix(name, "holdgate (")
}
