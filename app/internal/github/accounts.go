package github

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/holdgate/holdgate/app/internal/gate"
)

// An Account owns repositories.
type Account struct {
	Login string
	// Plan.Name is empty unless the token is an owner's.
	Plan           struct{ Name string }
	IsOrganization bool

	outside *Repo // makes the requests that concern no one repository
}

// Account reads an organisation or the token's own account. Any other login is taken for someone else's personal account.
func (a *App) Account(ctx context.Context, login string) (*Account, error) {
	account := &Account{Login: login, outside: a.Repo(gate.Repo{})}
	organization, _, err := get[gh.Organization](ctx, account.outside, "orgs/"+url.PathEscape(login))
	account.IsOrganization, account.Plan.Name = err == nil, organization.GetPlan().GetName()
	if errors.Is(err, ErrNotFound) {
		var self *gh.User
		if self, _, err = account.outside.api().Users.Get(ctx, ""); IsRefusal(err) {
			err = nil
		} else if strings.EqualFold(self.GetLogin(), login) {
			account.Plan.Name = self.GetPlan().GetName()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("read account %s: %w", login, explain(err))
	}
	return account, nil
}

func (a *Account) orgPath(suffix string) string {
	return "orgs/" + url.PathEscape(a.Login) + "/" + suffix
}

// Repositories returns those of the account's repositories that the token can see, by name.
func (a *Account) Repositories(ctx context.Context) ([]Overview, error) {
	path := "user/repos"
	if a.IsOrganization {
		path = a.orgPath("repos")
	}
	repos, err := list[Overview](ctx, a.outside, path, url.Values{"sort": {"full_name"}})
	if err != nil {
		return nil, fmt.Errorf("list the repositories of %s: %w", a.Login, err)
	}
	return slices.DeleteFunc(repos, func(r Overview) bool { return !strings.EqualFold(r.Owner.Login, a.Login) }), nil
}

// An Installation is what an account has granted an App.
type Installation struct {
	AppID       int64             `json:"app_id"`
	Slug        string            `json:"app_slug"`
	URL         string            `json:"html_url"`
	Permissions map[string]string `json:"permissions"`
	Events      []string          `json:"events"`
	// Selection is "all" or "selected".
	Selection   string `json:"repository_selection"`
	SuspendedAt string `json:"suspended_at"`
}

// Installations returns the Apps installed on an organisation. Only its owners may ask.
func (a *Account) Installations(ctx context.Context) ([]Installation, error) {
	type page struct {
		counted
		Installations []Installation `json:"installations"`
	}
	all, err := listIn(ctx, a.outside, a.orgPath("installations"), url.Values{}, func(p page) ([]Installation, *int) { return p.Installations, p.Total })
	if err != nil {
		return nil, fmt.Errorf("list the Apps of %s: %w", a.Login, err)
	}
	return all, nil
}

// TeamID returns the id of one of an organisation's teams, for a ruleset. If it is secret, the error wraps ErrSecretTeam.
func (a *Account) TeamID(ctx context.Context, slug string) (int64, error) {
	team, _, err := get[gh.Team](ctx, a.outside, a.orgPath("teams/"+url.PathEscape(slug)))
	switch {
	case err != nil:
	case team.GetID() == 0:
		err = errors.New("the reply names no team")
	case team.GetPrivacy() == "secret":
		err = ErrSecretTeam
	default:
		return team.GetID(), nil
	}
	return 0, fmt.Errorf("read team %s/%s: %w", a.Login, slug, err)
}
