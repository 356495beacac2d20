package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	gh "github.com/google/go-github/v62/github"
)

// MergeRules are what a branch asks of a merge, by rulesets or by classic branch protection.
type MergeRules struct {
	Checks []RequiredCheck
	// UpToDate and Queue each ensure that what is merged is what was checked.
	UpToDate, Queue bool
	// AdminsExempt is set only by classic protection.
	AdminsExempt bool
}

// A RequiredCheck must pass before a merge.
type RequiredCheck struct {
	Name string `json:"context"`
	// App alone may report the check. Zero or less means anyone.
	App int64 `json:"integration_id"`
	// Ruleset is zero under classic protection.
	Ruleset int64 `json:"-"`
}

const requiredChecksRule = "required_status_checks"

type requiredChecks struct {
	Checks      []RequiredCheck `json:"required_status_checks"`
	Strict      bool            `json:"strict_required_status_checks_policy"`
	NotOnCreate bool            `json:"do_not_enforce_on_create"`
}

// RulesetRules returns what the active rulesets, the organisation's included, ask of a branch. It need not exist.
func (r *Repo) RulesetRules(ctx context.Context, branch string) (MergeRules, error) {
	listed, err := list[struct {
		Type    string `json:"type"`
		Ruleset int64  `json:"ruleset_id"`
		// Each type of rule has its own, and GitHub keeps adding types.
		Parameters json.RawMessage `json:"parameters"`
	}](ctx, r, r.path("rules/branches/"+escapePath(branch)), url.Values{})
	var rules MergeRules
	for _, rule := range listed {
		rules.Queue = rules.Queue || rule.Type == "merge_queue"
		if rule.Type != requiredChecksRule || rule.Parameters == nil {
			continue
		}
		var required requiredChecks
		err = errors.Join(err, json.Unmarshal(rule.Parameters, &required))
		for _, check := range required.Checks {
			check.Ruleset = rule.Ruleset
			rules.Checks = append(rules.Checks, check)
			rules.UpToDate = rules.UpToDate || required.Strict // it has no effect in a rule without checks
		}
	}
	if err != nil {
		return MergeRules{}, fmt.Errorf("read the rules of branch %q: %w", branch, err)
	}
	return rules, nil
}

// ClassicRules returns what classic branch protection asks of a branch. Only an admin may ask.
func (r *Repo) ClassicRules(ctx context.Context, branch string) (MergeRules, error) {
	if err := checkNames(branch); err != nil {
		return MergeRules{}, err
	}
	protection, _, err := r.api().Repositories.GetBranchProtection(ctx, r.owner(), r.name(), branch)
	// A token that may not look gets 404 too, with another message.
	if refusal, ok := errors.AsType[*gh.ErrorResponse](err); errors.Is(err, gh.ErrBranchNotProtected) || ok && refusal.Message == "Branch not found" {
		return MergeRules{}, nil
	} else if err != nil {
		return MergeRules{}, fmt.Errorf("read the protection of branch %q: %w", branch, explain(err))
	}
	rules := MergeRules{AdminsExempt: protection.EnforceAdmins == nil || !protection.EnforceAdmins.Enabled}
	for _, check := range protection.GetRequiredStatusChecks().GetChecks() {
		rules.Checks = append(rules.Checks, RequiredCheck{Name: check.Context, App: check.GetAppID()})
		rules.UpToDate = protection.RequiredStatusChecks.Strict
	}
	return rules, nil
}

// A Ruleset is one of a repository's or of its organisation's.
type Ruleset struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
	// Bypass is nil in listings, and for a token that may not edit the ruleset.
	Bypass []BypassActor `json:"bypass_actors"`
}

// A BypassActor may merge against a ruleset.
type BypassActor struct {
	ID   int64  `json:"actor_id"`
	Type string `json:"actor_type"`
	Mode string `json:"bypass_mode"`
}

// Rulesets returns the repository's own rulesets, active or not.
func (r *Repo) Rulesets(ctx context.Context) ([]Ruleset, error) {
	all, err := list[Ruleset](ctx, r, r.path("rulesets"), url.Values{"includes_parents": {"false"}})
	if err != nil {
		return nil, fmt.Errorf("list rulesets: %w", err)
	}
	return all, nil
}

// Ruleset reads a ruleset that applies to the repository.
func (r *Repo) Ruleset(ctx context.Context, id int64) (Ruleset, error) {
	ruleset, _, err := get[Ruleset](ctx, r, r.path(fmt.Sprintf("rulesets/%d", id)))
	if err != nil {
		return Ruleset{}, fmt.Errorf("read ruleset %d: %w", id, err)
	}
	return ruleset, nil
}

// A NewRuleset requires one check of some branches.
type NewRuleset struct {
	Name string
	// Include and Exclude are patterns of full ref names.
	Include, Exclude []string
	Check            RequiredCheck
	UpToDate         bool
	// BypassTeam may merge a pull request without the check, but not push. Zero means no one may.
	BypassTeam int64
}

// CreateRuleset adds an active ruleset. Rulesets add up, so it lifts no other rule.
func (r *Repo) CreateRuleset(ctx context.Context, ruleset NewRuleset) error {
	type rule struct {
		Type       string         `json:"type"`
		Parameters requiredChecks `json:"parameters"`
	}
	bypass := []BypassActor{}
	if ruleset.BypassTeam != 0 {
		bypass = append(bypass, BypassActor{ruleset.BypassTeam, "Team", "pull_request"})
	}
	created, _, err := send[Ruleset](ctx, r, http.MethodPost, r.path("rulesets"), &struct {
		Name        string               `json:"name"`
		Target      string               `json:"target"`
		Enforcement string               `json:"enforcement"`
		Bypass      []BypassActor        `json:"bypass_actors"`
		Conditions  gh.RulesetConditions `json:"conditions"`
		Rules       []rule               `json:"rules"`
	}{
		ruleset.Name, "branch", "active", bypass,
		gh.RulesetConditions{RefName: &gh.RulesetRefConditionParameters{Include: ruleset.Include, Exclude: append([]string{}, ruleset.Exclude...)}},
		// A branch that does not exist can have no pull request, and so could never get its check.
		[]rule{{requiredChecksRule, requiredChecks{Checks: []RequiredCheck{ruleset.Check}, Strict: ruleset.UpToDate, NotOnCreate: true}}},
	})
	if err == nil && created.ID == 0 {
		err = errors.New("the reply describes no ruleset")
	}
	if err != nil {
		return fmt.Errorf("create ruleset %q: %w", ruleset.Name, err)
	}
	return nil
}
