package enforce

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/detectors/policy"
)

// Doctor prints what GitHub enforces for the target. It reports true if nothing failed and nothing was hidden from the token.
func Doctor(ctx context.Context, api *github.App, operator gate.Operator, target Target, out io.Writer) (bool, error) {
	s, err := newSurvey(ctx, api, operator, target, out)
	if err != nil {
		return false, err
	}
	if err := s.each(ctx, examine); err != nil {
		return false, err
	}
	return s.finish("")
}

func examine(ctx context.Context, s *site) error {
	reach := s.sayPlan()
	if s.sayInstalled() {
		covered, err := s.isCovered(ctx)
		switch {
		case err != nil:
			return err
		case covered:
			s.say(fine, s.appName()+" is installed.", "")
		default:
			s.sayNotKnownCovered()
		}
		s.sayPermissions()
	}
	s.sayPolicy()
	s.sayMode()
	var ungated []string
	if reach != nothing {
		guards, err := s.guards(ctx)
		if err != nil {
			return err
		}
		for _, g := range guards {
			if err := s.examineGuard(ctx, g); err != nil {
				return err
			}
		}
		if ungated, err = s.examineEnvironments(ctx, reach); err != nil {
			return err
		}
	}
	return s.examineSecrets(ctx, ungated, reach)
}

// sayPolicy speaks only if the policy cannot be used.
func (s *site) sayPolicy() {
	if s.policyErr != nil && s.hidden(s.policyErr, "the policy, which may protect further branches", "Contents") != nil {
		s.say(failed, fmt.Sprintf("The policy is broken, so every change holds: %v", s.policyErr), "Mend "+policy.Path+".")
	}
}

// sayMode speaks only if the repository's own policy is not enforced.
func (s *site) sayMode() {
	whose, fix := "The policy is", "Remove `mode: observe` from "+policy.Path+"."
	if s.policy.Inherited.Mode {
		whose, fix = "The operator's defaults have it", "List "+s.FullName+" under `enforce` in the defaults."
	}
	if gate.Observes(s.policy, s.floor) {
		s.say(failed, whose+" in observe mode, so nothing is held.", fix)
	} else if s.policy.Mode == policy.ModeObserve {
		s.say(noted, whose+" in observe mode, so only the operator's floor holds.", "")
	}
}

// protectCommand is the fix for most that is missing.
func (s *site) protectCommand() string {
	command := fmt.Sprintf("holdgate protect %s --app-id %d --apply", s.FullName, s.appID)
	if s.account.IsOrganization {
		command += " --bypass-team TEAM"
	}
	if s.operator.Defaults != nil {
		command += " --defaults FILE"
	}
	if s.operator.Floor != nil {
		command += " --floor FILE"
	}
	return command
}

func (s *site) examineGuard(ctx context.Context, g guard) error {
	if len(g.branches) == 0 {
		s.say(noted, fmt.Sprintf("No branch gets the check %q, so its rules are unchecked.", g.check), "")
	}
	for _, branch := range g.branches {
		rules, err := s.rulesOf(ctx, branch)
		if err != nil {
			return s.hidden(err, "the rules of "+branch, "Metadata")
		}
		switch gap := rules.gap(g.check, s.appID); {
		case gap == "":
			merged := "up-to-date branches"
			if rules.Queue {
				merged = "a merge queue"
			}
			s.say(fine, fmt.Sprintf("%s requires %q from the App, with %s.", branch, g.check, merged), "")
			err = s.sayBypass(ctx, rules, g.check)
		case rules.classicErr != nil:
			s.say(unknown, fmt.Sprintf("By its rulesets, %s %s. The token cannot read its classic protection (%s).", branch, gap, github.Reason(rules.classicErr)),
				"With an admin's token, look again or run: "+s.protectCommand())
		default:
			s.say(failed, branch+" "+gap+".", s.protectCommand())
		}
		if err != nil {
			return err
		}
		s.sayStrays(branch, g.check, rules)
	}
	return nil
}

// sayBypass names who may merge without the check.
func (s *site) sayBypass(ctx context.Context, rules branchRules, check string) error {
	for _, required := range rules.pinned(check, s.appID) {
		if required.Ruleset == 0 {
			if rules.AdminsExempt {
				s.say(noted, "Admins, and so their tokens, may bypass its classic protection.", "")
			}
			continue
		}
		ruleset, err := s.repo.Ruleset(ctx, required.Ruleset)
		if err != nil && !github.IsRefusal(err) {
			return err
		}
		if ruleset.Bypass == nil {
			s.say(unknown, fmt.Sprintf("The token cannot see who may bypass ruleset %d.", required.Ruleset), "Use the token of someone who may edit it.")
		}
		for _, actor := range ruleset.Bypass {
			who := strings.TrimSuffix(fmt.Sprint(actor.Type, " ", actor.ID), " 0") // some types have no id
			s.say(noted, fmt.Sprintf("%s may bypass ruleset %q (mode: %s).", who, ruleset.Name, actor.Mode), "")
		}
	}
	return nil
}

// examineEnvironments returns those that are not known to be gated.
func (s *site) examineEnvironments(ctx context.Context, reach reach) (ungated []string, err error) {
	environments, err := s.repo.Environments(ctx)
	if err != nil {
		return nil, s.hidden(err, "the environments", "Actions")
	}
	if len(environments) == 0 {
		s.say(noted, "There is no environment, so no job waits for the App.", "")
	}
	for _, environment := range environments {
		name := environment.Name
		if reach == merges {
			ungated = append(ungated, name)
			continue
		}
		gated, err := s.repo.IsGated(ctx, name, s.appID)
		if !gated {
			ungated = append(ungated, name)
		}
		switch {
		case err != nil:
			if err := s.hidden(err, fmt.Sprintf("the rules of environment %q", name), "Actions"); err != nil {
				return nil, err
			}
		case !gated:
			s.say(failed, fmt.Sprintf("Environment %q is not gated: its jobs start unjudged.", name), s.protectCommand())
		default:
			s.say(fine, fmt.Sprintf("Environment %q is gated.", name), "")
			if may := environment.AdminsMayBypass; may == nil || *may {
				s.say(noted, `Admins can bypass that while "Allow administrators to bypass" is ticked on its settings page.`, "")
			}
		}
	}
	return ungated, nil
}

func (s *site) examineSecrets(ctx context.Context, ungated []string, reach reach) error {
	type place struct {
		store                 github.SecretStore
		what, permission, fix string
	}
	move, gateIt := "Move them into a gated environment", "Gate the environment."
	if reach == nothing || reach == merges {
		move = "This plan gates no environment: move them to a system that runs `holdgate wait` first"
		gateIt = move + "."
	}
	places := []place{{github.RepositorySecrets, "the repository's secrets", "Secrets", move + ", and delete them here."}}
	if s.account.IsOrganization {
		places = append(places, place{github.OrganizationSecrets, "the organisation's secrets", "Secrets", move + ", and stop sharing them with this repository."})
	}
	for _, name := range ungated {
		places = append(places, place{github.EnvironmentSecrets(name), fmt.Sprintf("the secrets of environment %q", name), "Environments", gateIt})
	}
	for _, p := range places {
		names, err := s.repo.SecretNames(ctx, p.store)
		switch {
		case err != nil:
			if err := s.hidden(err, p.what, p.permission); err != nil {
				return err
			}
		case len(names) > 0:
			s.say(failed, fmt.Sprintf("The App does not guard %s: %s.", p.what, strings.Join(names, ", ")), p.fix)
		case p.store == github.RepositorySecrets:
			s.say(fine, "The repository has no Actions secret of its own outside an environment.", "")
		}
	}
	return nil
}
