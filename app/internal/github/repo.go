package github

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
)

// A Repo is one repository, seen through the installation that covers it.
type Repo struct {
	gate.Repo
	app *App
}

// Repo returns a handle on a repository. It makes no request.
func (a *App) Repo(repo gate.Repo) *Repo { return &Repo{Repo: repo, app: a} }

// path returns the address of something in the repository. The suffix must already be escaped.
func (r *Repo) path(suffix string) string { return "repos/" + escapePath(r.Name) + "/" + suffix }

// owner and name are the parts of Name, escaped, as go-github's services take them.
func (r *Repo) owner() string {
	owner, _, _ := strings.Cut(r.Name, "/")
	return url.PathEscape(owner)
}

func (r *Repo) name() string {
	_, name, _ := strings.Cut(r.Name, "/")
	return url.PathEscape(name)
}

// escapePath escapes a name, such as a branch's, whose slashes separate path segments.
func escapePath(name string) string {
	segments := strings.Split(name, "/")
	for i, segment := range segments {
		segments[i] = url.PathEscape(segment)
	}
	return strings.Join(segments, "/")
}

// An Overview is what decides how a repository can be protected.
type Overview struct {
	ID            int64  `json:"id"`
	FullName      string `json:"full_name"`
	Owner         User   `json:"owner"`
	DefaultBranch string `json:"default_branch"`
	URL           string `json:"html_url"`
	Private       bool   `json:"private"`
	Archived      bool   `json:"archived"`
}

// Overview reads the repository.
func (r *Repo) Overview(ctx context.Context) (Overview, error) {
	overview, _, err := get[Overview](ctx, r, "repos/"+escapePath(r.Name))
	if err == nil && (overview.FullName == "" || overview.DefaultBranch == "") {
		err = errors.New("the reply lacks its name or default branch")
	}
	if err != nil {
		return Overview{}, fmt.Errorf("read repository %s: %w", r.Name, err)
	}
	return overview, nil
}

func (o Overview) through(installation int64) gate.Repo {
	return gate.Repo{ID: o.ID, Installation: installation, Name: o.FullName, DefaultBranch: o.DefaultBranch, URL: o.URL}
}

// Describe returns the repository as GitHub has it now, following a rename. What the reply leaves out is empty.
// One that is archived counts as not found.
func (r *Repo) Describe(ctx context.Context) (gate.Repo, error) {
	overview, _, err := get[Overview](ctx, r, "repos/"+escapePath(r.Name))
	switch {
	case err != nil:
	case overview.ID != 0 && overview.ID != r.ID:
		err = ErrNameReused
	case overview.Archived:
		err = fmt.Errorf("%w: it is archived", ErrNotFound)
	default:
		return overview.through(r.Installation), nil
	}
	return gate.Repo{}, fmt.Errorf("read repository %s: %w", r.Name, err)
}
