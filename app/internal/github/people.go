package github

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	gh "github.com/google/go-github/v62/github"

	"github.com/holdgate/holdgate/app/internal/gate"
)

// A User is an account of any type.
type User struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
	Type  string `json:"type"`
}

// Person returns the account as the gate knows it.
func (u User) Person() gate.Person {
	return gate.Person{ID: u.ID, Login: u.Login, Human: u.Type != "Bot"}
}

func userOf(user *gh.User) User { return User{user.GetID(), user.GetLogin(), user.GetType()} }

// Access is what a person may do in a repository. Each level includes those before it.
type Access int

// The levels that matter to the gate.
const (
	NoWrite Access = iota
	Write
	Admin
)

var accesses = map[string]Access{"write": Write, "maintain": Write, "admin": Admin}

// Access returns a person's access now. Without an id, the person is whoever has the login.
func (r *Repo) Access(ctx context.Context, person gate.Person) (Access, error) {
	reply, _, err := get[gh.RepositoryPermissionLevel](ctx, r, r.path("collaborators/"+url.PathEscape(person.Login)+"/permission"))
	switch {
	case errors.Is(err, ErrNotFound):
		return NoWrite, nil
	case err != nil:
		return NoWrite, fmt.Errorf("read the permission of %s: %w", person.Login, err)
	case reply.GetPermission() == "":
		return NoWrite, fmt.Errorf("read the permission of %s: the reply names none", person.Login)
	case reply.User.GetID() != 0 && !person.Is(userOf(reply.User).Person()):
		return NoWrite, nil // the login has passed to someone else
	}
	return accesses[reply.GetPermission()], nil
}

// Writers returns everyone who has write access, by whatever grant.
func (r *Repo) Writers(ctx context.Context) ([]gate.Person, error) {
	users, err := collect(func(at place) ([]*gh.User, *gh.Response, error) {
		return r.api().Repositories.ListCollaborators(ctx, r.owner(), r.name(), &gh.ListCollaboratorsOptions{Permission: "push", ListOptions: at.numbered()})
	})
	if err == nil && len(users) == 0 { // every repository has an owner, so the list is withheld
		err = fmt.Errorf("%w: %w", ErrNotFound, errEmptyReply)
	}
	if err != nil {
		return nil, fmt.Errorf("list collaborators: %w", err)
	}
	var writers []gate.Person
	for _, user := range users {
		writers = append(writers, userOf(user).Person())
	}
	return writers, nil
}

// InTeam reports whether a login is an active member of an organisation's team, or of a team below it.
// A team that the App may not see has no members.
func (r *Repo) InTeam(ctx context.Context, org, team, login string) (bool, error) {
	membership, _, err := get[gh.Membership](ctx, r, fmt.Sprintf("orgs/%s/teams/%s/memberships/%s", url.PathEscape(org), url.PathEscape(team), url.PathEscape(login)))
	if err == nil && membership.GetState() == "" {
		err = errEmptyReply
	}
	if err != nil && !errors.Is(err, ErrNotFound) && !errors.Is(err, ErrNoPermission) {
		return false, fmt.Errorf("read membership of %s/%s: %w", org, team, err)
	}
	return membership.GetState() == "active", nil
}
