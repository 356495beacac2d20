package github

import (
	"context"
	"errors"
	"fmt"
	"strings"

	gh "github.com/google/go-github/v62/github"
)

// IsObjectID reports whether id is a full SHA-1 or SHA-256 git object id in lower case.
func IsObjectID(id string) bool {
	return (len(id) == 40 || len(id) == 64) && strings.Trim(id, "0123456789abcdef") == ""
}

// object is how replies refer to a git object.
type object struct {
	SHA string `json:"sha"`
}

var errNoObject = errors.New("the reply names no commit")

// resolve returns the object that a ref, given without "refs/", points at now.
func (r *Repo) resolve(ctx context.Context, name string) (string, error) {
	if err := checkNames(name); err != nil {
		return "", err
	}
	ref, _, err := r.api().Git.GetRef(ctx, r.owner(), r.name(), name)
	id := ref.GetObject().GetSHA()
	if err == nil && !IsObjectID(id) {
		err = errNoObject
	}
	return id, explain(err)
}

// Tip returns the commit that a branch points at now.
func (r *Repo) Tip(ctx context.Context, branch string) (string, error) {
	tip, err := r.resolve(ctx, "heads/"+branch)
	if err != nil {
		return "", fmt.Errorf("read branch %q: %w", branch, err)
	}
	return tip, nil
}

// IsTag reports whether a tag of that name, given without "refs/tags/", exists now. A branch may share the name.
func (r *Repo) IsTag(ctx context.Context, name string) (bool, error) {
	_, err := r.resolve(ctx, "tags/"+name)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return false, fmt.Errorf("read tag %q: %w", name, err)
	}
	return err == nil, nil
}

// TipsUnder returns the tips of the branches whose names start with a prefix, by name.
func (r *Repo) TipsUnder(ctx context.Context, prefix string) (map[string]string, error) {
	if err := checkNames(prefix); err != nil {
		return nil, err
	}
	refs, err := collect(func(at place) ([]*gh.Reference, *gh.Response, error) {
		return r.api().Git.ListMatchingRefs(ctx, r.owner(), r.name(), &gh.ReferenceListOptions{Ref: "heads/" + prefix, ListOptions: at.numbered()})
	})
	tips := map[string]string{}
	for _, ref := range refs {
		if tip := ref.GetObject().GetSHA(); ref.GetRef() == "" || !IsObjectID(tip) {
			err = errNoObject // to pass over it would say that its branch is gone
		} else if name := strings.TrimPrefix(ref.GetRef(), "refs/heads/"); strings.HasPrefix(name, prefix) {
			tips[name] = tip
		}
	}
	if err != nil {
		return nil, fmt.Errorf("list the branches under %q: %w", prefix, err)
	}
	return tips, nil
}

// BranchNames returns the name of every branch.
func (r *Repo) BranchNames(ctx context.Context) (names []string, err error) {
	branches, err := collect(func(at place) ([]*gh.Branch, *gh.Response, error) {
		return r.api().Repositories.ListBranches(ctx, r.owner(), r.name(), &gh.BranchListOptions{ListOptions: at.numbered()})
	})
	if err != nil {
		return nil, fmt.Errorf("list branches: %w", err)
	}
	for _, branch := range branches {
		names = append(names, branch.GetName())
	}
	return names, nil
}
