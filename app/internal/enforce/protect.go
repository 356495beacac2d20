package enforce

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
)

// Changes says what Protect is to do.
type Changes struct {
	// Apply makes the changes. Without it they are only shown.
	Apply bool
	// BypassTeam is the slug of the team that may merge in an emergency.
	BypassTeam string
	// Environments are those to gate. None means all.
	Environments []string
}

// A protector only ever adds a ruleset or an environment's rule. It edits and deletes nothing, so it weakens nothing.
type protector struct {
	Changes
	target Target
	teamID int64
	// unseen are the named environments that no repository has shown.
	unseen []string
}

// Protect prints, and perhaps adds, the rules that the target lacks. It reports true if it found nothing that it cannot mend.
func Protect(ctx context.Context, api *github.App, operator gate.Operator, target Target, changes Changes, out io.Writer) (bool, error) {
	s, err := newSurvey(ctx, api, operator, target, out)
	if err != nil {
		return false, err
	}
	p := &protector{Changes: changes, target: target, unseen: slices.Clone(changes.Environments)}
	if err := p.findTeam(ctx, s.account); err != nil {
		return false, err
	}
	if err := s.each(ctx, p.protect); err != nil {
		return false, err
	}
	for _, name := range p.unseen {
		s.say(failed, fmt.Sprintf("No environment %q was found to gate.", name), "Check the name, or create it in Settings, under Environments.")
	}
	switch {
	case s.counts[planned] == 0:
		return s.finish("")
	case s.account.IsOrganization && p.BypassTeam == "":
		return s.finish("Nothing was changed: add --apply --bypass-team TEAM.")
	}
	return s.finish("Nothing was changed: add --apply.")
}

func (p *protector) findTeam(ctx context.Context, account *github.Account) (err error) {
	switch {
	case !account.IsOrganization && p.BypassTeam != "":
		return fmt.Errorf("%s is a personal account and has no teams; leave out --bypass-team, and in an emergency switch the ruleset off", account.Login)
	case account.IsOrganization && p.BypassTeam == "" && p.Apply:
		return errors.New("name a team with --bypass-team: without one, no one can merge while the server is down")
	case p.BypassTeam == "":
		return nil
	}
	p.BypassTeam = strings.TrimPrefix(strings.ToLower(strings.TrimPrefix(p.BypassTeam, "@")), strings.ToLower(account.Login)+"/")
	if p.teamID, err = account.TeamID(ctx, p.BypassTeam); errors.Is(err, github.ErrSecretTeam) {
		return fmt.Errorf("team %q of %s is secret, and GitHub lets no secret team bypass a ruleset; make it visible in its settings, or name another", p.BypassTeam, account.Login)
	} else if github.IsRefusal(err) {
		return fmt.Errorf("%s has no team %q, or the token cannot see it; give the team's name as in its URL, and a token with the scope read:org", account.Login, p.BypassTeam)
	}
	return err
}

func (p *protector) protect(ctx context.Context, s *site) error {
	reach := s.sayPlan()
	// To require a check that no one will report would block every merge.
	if reach == nothing || !s.sayInstalled() {
		return nil
	}
	if covered, err := s.isCovered(ctx); err != nil {
		return err
	} else if !covered && p.target.Repo == "" {
		s.say(unknown, fmt.Sprintf("Left alone: %s may not be installed here, and then nothing could be merged.", s.appName()), "If it is: "+s.protectCommand())
		return nil
	} else if !covered {
		s.say(noted, fmt.Sprintf("See that %s is installed here, or nothing can be merged.", s.appName()), "")
	}
	s.sayPolicy()
	guards, err := s.guards(ctx)
	if err != nil {
		return err
	}
	for _, g := range guards {
		if err := p.require(ctx, s, g); err != nil {
			if err := s.hidden(err, "the rules of "+g.label, "Metadata"); err != nil {
				return err
			}
		}
	}
	if reach == merges {
		return nil
	}
	return s.hidden(p.gate(ctx, s), "the environments", "Actions")
}

func (p *protector) require(ctx context.Context, s *site, g guard) error {
	var gap string
	queued := len(g.branches) > 0
	for _, branch := range g.branches {
		rules, err := s.rulesOf(ctx, branch)
		if err != nil {
			return err
		}
		if lacks := rules.gap(g.check, s.appID); lacks != "" {
			gap = branch + " " + lacks
		}
		queued = queued && rules.Queue
		s.sayStrays(branch, g.check, rules)
	}
	if gap == "" && len(g.branches) > 0 {
		s.say(fine, fmt.Sprintf("%s already requires %q from the App.", g.label, g.check), "")
		return nil
	}
	existing, err := s.repo.Rulesets(ctx)
	if err != nil {
		return err
	}
	switch exists := slices.ContainsFunc(existing, func(r github.Ruleset) bool { return r.Name == g.check }); {
	case exists && gap == "":
		s.say(fine, fmt.Sprintf("Ruleset %q exists. No branch gets its check.", g.check), "")
		return nil
	case exists:
		s.say(failed, fmt.Sprintf("Ruleset %q exists, yet %s. It is left as it is.", g.check, gap),
			"In Settings, under Rules, make it active and mend it; or delete it and run this again.")
		return nil
	}
	what := fmt.Sprintf("Create ruleset %q: %s requires that check from %s", g.check, g.label, s.appName())
	if !queued {
		what += ", with up-to-date branches"
	}
	if p.BypassTeam != "" {
		what += fmt.Sprintf("; @%s/%s may merge a pull request without it", s.account.Login, p.BypassTeam)
	}
	return p.change(s, what, func() error {
		return s.repo.CreateRuleset(ctx, github.NewRuleset{
			Name: g.check, Include: g.include, Exclude: g.exclude,
			Check: github.RequiredCheck{Name: g.check, App: s.appID}, UpToDate: !queued, BypassTeam: p.teamID,
		})
	})
}

func (p *protector) gate(ctx context.Context, s *site) error {
	environments, err := s.repo.Environments(ctx)
	if err != nil {
		return err
	}
	for _, environment := range environments {
		name := environment.Name
		isIt := func(named string) bool { return strings.EqualFold(named, name) }
		if len(p.Environments) > 0 && !slices.ContainsFunc(p.Environments, isIt) {
			continue
		}
		p.unseen = slices.DeleteFunc(p.unseen, isIt)
		gated, err := s.repo.IsGated(ctx, name, s.appID)
		if gated {
			s.say(fine, fmt.Sprintf("Environment %q is already gated.", name), "")
		} else if err == nil {
			err = p.change(s, fmt.Sprintf("Gate environment %q: its jobs wait for %s", name, s.appName()), func() error { return s.repo.Gate(ctx, name, s.appID) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// change shows a change or makes it. One that GitHub refuses does not stop the others.
func (p *protector) change(s *site, what string, apply func() error) error {
	if !p.Apply {
		s.say(planned, what+".", "")
		return nil
	}
	switch err := apply(); {
	case err == nil:
		s.say(done, what+".", "")
	case github.IsRefusal(err):
		s.say(failed, fmt.Sprintf("%s. GitHub refused (%s).", what, github.Reason(err)),
			"Use an admin's token with the scope repo, or with the permission Administration: write, unless GitHub's reason is another.")
	default:
		return err
	}
	return nil
}
