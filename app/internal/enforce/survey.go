// Package enforce reads and sets what makes GitHub obey holdgate: the App's installation, the
// required check and the environments' rules. It works with a person's token, since the App
// itself may not touch settings.
package enforce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A Target is an account, or one repository of it.
type Target struct {
	Owner string
	// Repo is empty for every repository that is not archived.
	Repo string
	// AppID may be zero if one installed App has "holdgate" in its name.
	AppID int64
}

// A survey is what Doctor and Protect both know before they visit a repository.
type survey struct {
	*report
	api      *github.App
	operator gate.Operator
	account  *github.Account
	repos    []github.Overview
	appID    int64
	// installed is nil if the App is not installed, or if appsHidden says why that cannot be known.
	installed  *github.Installation
	appsHidden string
}

func newSurvey(ctx context.Context, api *github.App, operator gate.Operator, target Target, out io.Writer) (*survey, error) {
	s := &survey{report: &report{out: out}, api: api, operator: operator, appID: target.AppID}
	if target.Repo != "" {
		repo, err := api.Repo(gate.Repo{Name: target.Owner + "/" + target.Repo}).Overview(ctx)
		if errors.Is(err, github.ErrNotFound) {
			return nil, fmt.Errorf("there is no repository %s/%s, or the token cannot see it; "+
				"a private one needs a classic token with the scope repo, or a fine-grained one that includes it", target.Owner, target.Repo)
		} else if err != nil {
			return nil, err
		}
		s.repos = []github.Overview{repo}
		target.Owner, _, _ = strings.Cut(repo.FullName, "/") // it may have been transferred
	}
	var err error
	if s.account, err = api.Account(ctx, target.Owner); err != nil {
		return nil, err
	}
	if target.Repo == "" {
		if s.repos, err = s.account.Repositories(ctx); err != nil {
			return nil, err
		}
		if s.repos = slices.DeleteFunc(s.repos, func(r github.Overview) bool { return r.Archived }); len(s.repos) == 0 {
			return nil, fmt.Errorf("the token sees no repository of %s; check the name, and the token's access", target.Owner)
		}
	}
	return s, s.findApp(ctx)
}

func (s *survey) findApp(ctx context.Context) error {
	var apps []github.Installation
	var err error
	if !s.account.IsOrganization {
		s.appsHidden = "GitHub shows no token the Apps of a personal account"
	} else if apps, err = s.account.Installations(ctx); github.IsRefusal(err) {
		s.appsHidden = fmt.Sprintf("the token cannot list the Apps of %s (%s)", s.account.Login, github.Reason(err))
	} else if err != nil {
		return err
	}
	apps = slices.DeleteFunc(apps, func(app github.Installation) bool {
		return app.AppID != s.appID && (s.appID != 0 || !strings.Contains(app.Slug, "holdgate"))
	})
	const wayOut = "give the id from the App's settings page as --app-id or HOLDGATE_APP_ID"
	switch {
	case len(apps) == 1:
		s.installed, s.appID = &apps[0], apps[0].AppID
	case s.appID != 0:
	case s.appsHidden != "":
		return fmt.Errorf("%s; %s", s.appsHidden, wayOut)
	default:
		return fmt.Errorf(`%d of the Apps installed on %s have "holdgate" in their name; %s`, len(apps), s.account.Login, wayOut)
	}
	return nil
}

// A site is one repository under survey.
type site struct {
	*survey
	github.Overview
	repo *github.Repo
	// tip is that of the default branch, or empty.
	tip string
	// policy has the floor's branches too. It is the defaults' if policyErr says why the file is broken or hidden.
	policy, floor *policy.Policy
	policyErr     error
	// checksErr is why isCovered was refused the checks, if it was.
	checksErr error
}

// each prints a section for each repository.
func (s *survey) each(ctx context.Context, section func(context.Context, *site) error) error {
	for _, overview := range s.repos {
		at, err := s.visit(ctx, overview)
		if err == nil {
			s.print(overview.FullName)
			err = section(ctx, at)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", overview.FullName, err)
		}
		s.print("")
	}
	return nil
}

func (s *survey) visit(ctx context.Context, overview github.Overview) (*site, error) {
	at := &site{survey: s, Overview: overview, repo: s.api.Repo(gate.Repo{ID: overview.ID, Name: overview.FullName})}
	var err error
	if at.tip, err = at.repo.Tip(ctx, overview.DefaultBranch); err == nil {
		at.policy, err = at.repo.PolicyAt(ctx, at.tip, s.operator.Defaults)
	}
	switch {
	case err == nil:
	case github.IsRefusal(err) || errors.As(err, new(*policy.Error)):
		at.policyErr = err
	case !github.IsEmptyRepository(err):
		return nil, err
	}
	at.floor = s.operator.Floor.For(overview.FullName)
	at.policy = gate.WithFloor(cmp.Or(at.policy, s.operator.Defaults.For(overview.FullName)), at.floor)
	return at, nil
}

// isCovered reports whether the App is known to be installed on this repository. GitHub shows no
// token which repositories were selected, but a check of the App's is proof.
func (s *site) isCovered(ctx context.Context) (bool, error) {
	if s.installed != nil && s.installed.Selection == "all" {
		return true, nil
	}
	if s.tip == "" {
		return false, nil
	}
	checks, err := s.repo.NewestChecks(ctx, s.tip, s.appID)
	if github.IsRefusal(err) {
		s.checksErr = err
		return false, nil
	}
	return len(checks) > 0, err
}

// A reach is how much GitHub will enforce.
type reach int

const (
	unknownReach reach = iota
	nothing
	merges
	mergesAndDeploys
)

// privateReach is by the name of the plan. On a public repository every plan enforces everything.
var privateReach = map[string]reach{
	"free": nothing, "pro": merges, "team": merges,
	"enterprise": mergesAndDeploys, "business": mergesAndDeploys, "business_plus": mergesAndDeploys,
}

// sayPlan says what the plan and visibility can enforce.
func (s *site) sayPlan() reach {
	if !s.Private {
		s.say(fine, "Public: GitHub can hold merges and deploys. Stopping other CI is a race.", "")
		return mergesAndDeploys
	}
	plan := s.account.Plan.Name
	switch privateReach[plan] {
	case nothing:
		s.say(failed, fmt.Sprintf("Private, on the %s plan: GitHub holds neither merges nor deploys, so the check only advises.", plan),
			"Make the repository public, or move to Pro or Team for merges, or to Enterprise for deploys too.")
	case merges:
		s.say(failed, fmt.Sprintf("Private, on the %s plan: GitHub can hold merges, but not deploys.", plan),
			"Make the repository public or move to Enterprise; or deploy from a system that runs `holdgate wait` first.")
	case mergesAndDeploys:
		s.say(fine, fmt.Sprintf("Private, on the %s plan: GitHub can hold merges and deploys. Stopping other CI is a race.", plan), "")
	case unknownReach:
		s.say(unknown, "Private, on a plan that the token cannot see or holdgate does not know. Merges need a paid plan, and deploys Enterprise.",
			"Look at the account's billing page, or use an owner's token.")
	}
	return privateReach[plan]
}
