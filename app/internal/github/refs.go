package github

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// IsObjectID reports whether id is a full SHA-1 or SHA-256 git object id in lower case.
func IsObjectID(id string) bool {
	return (len(id) == 40 || len(id) == 64) && strings.Trim(id, "0123456789abcdef") == ""
}

// object is how replies refer to a git object.
type object struct {
	SHA string `json:"sha"`
}

type reference struct {
	Ref    string `json:"ref"`
	Object object `json:"object"`
}

var errNoObject = errors.New("the reply names no commit")

// resolve returns the object that a ref, given without "refs/", points at now.
func (r *Repo) resolve(ctx context.Context, name string) (string, error) {
	ref, _, err := get[reference](ctx, r, r.path("git/ref/"+escapePath(name)))
	if err == nil && !IsObjectID(ref.Object.SHA) {
		err = errNoObject
	}
	return ref.Object.SHA, err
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
	refs, err := list[reference](ctx, r, r.path("git/matching-refs/heads/"+escapePath(prefix)), url.Values{})
	tips := map[string]string{}
	for _, ref := range refs {
		if ref.Ref == "" || !IsObjectID(ref.Object.SHA) {
			err = errNoObject // to pass over it would say that its branch is gone
		} else if name := strings.TrimPrefix(ref.Ref, "refs/heads/"); strings.HasPrefix(name, prefix) {
			tips[name] = ref.Object.SHA
		}
	}
	if err != nil {
		return nil, fmt.Errorf("list the branches under %q: %w", prefix, err)
	}
	return tips, nil
}

// BranchNames returns the name of every branch.
func (r *Repo) BranchNames(ctx context.Context) ([]string, error) {
	branches, err := list[named](ctx, r, r.path("branches"), url.Values{})
	if err != nil {
		return nil, fmt.Errorf("list branches: %w", err)
	}
	return namesOf(branches), nil
}
