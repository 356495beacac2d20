package gitrepo

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// maxIndirection bounds a chain of symbolic refs or of tags.
const maxIndirection = 32

const deepen = "run `git fetch --unshallow` (with actions/checkout, set fetch-depth: 0)"

// DefaultBranch returns the full name of the ref that changes are meant to enter.
func (r *Repo) DefaultBranch() (string, error) {
	for _, name := range []plumbing.ReferenceName{
		"refs/remotes/origin/HEAD",
		"refs/remotes/origin/main", "refs/remotes/origin/master",
		"refs/heads/main", "refs/heads/master",
	} {
		if ref, err := r.ref(name); err != nil {
			return "", err
		} else if ref != nil {
			return ref.Name().String(), nil
		}
	}
	return "", errors.New("found no default branch (origin/HEAD, main or master): name one with --base, or run `git remote set-head origin --auto`")
}

// ShortName returns a revision as people write it.
func ShortName(revision string) string {
	return strings.TrimPrefix(strings.TrimPrefix(revision, "refs/heads/"), "refs/remotes/")
}

// Resolve returns the commit that a revision names: a ref, an id or a branch's @{u}, then any number of ~N and ^N.
func (r *Repo) Resolve(revision string) (*Commit, error) {
	commit, err := r.resolve(revision)
	if err != nil {
		return nil, fmt.Errorf("revision %q: %w", revision, err)
	}
	return commit, nil
}

func (r *Repo) resolve(revision string) (*Commit, error) {
	const step = `\^\{(?:commit)?\}|([~^])(\d{0,9})`
	parts := regexp.MustCompile(`^([^~^:\s]+)((?:` + step + `)*)$`).FindStringSubmatch(revision)
	if parts != nil {
		if of := regexp.MustCompile(`^(.*)@\{(?i:u|upstream)\}$`).FindStringSubmatch(parts[1]); of != nil {
			var err error
			if parts[1], err = r.upstream(of[1]); err != nil {
				return nil, err
			}
		}
	}
	if parts == nil || strings.Contains(parts[1], "..") || strings.Contains(parts[1], "@{") {
		return nil, errors.New("unknown form: use one branch, tag or commit id, or @{u}, with ~N or ^N if needed")
	}
	id, err := r.lookUp(parts[1])
	if err != nil {
		return nil, err
	}
	commit, err := r.peel(id)
	for _, move := range regexp.MustCompile(step).FindAllStringSubmatch(parts[2], -1) {
		n := 1
		if move[2] != "" {
			n, _ = strconv.Atoi(move[2])
		}
		if move[1] == "^" && n > 0 && err == nil {
			commit, err = r.parent(commit, n)
		}
		for ; move[1] == "~" && n > 0 && err == nil; n-- {
			commit, err = r.parent(commit, 1)
		}
	}
	return commit, err
}

// parent counts from 1.
func (r *Repo) parent(child *Commit, n int) (*Commit, error) {
	if n > len(child.parents) {
		return nil, fmt.Errorf("commit %.12s has no parent %d", child.ID(), n)
	}
	parent, err := r.commit(child.parents[n-1])
	if r.shallow && errors.Is(err, errMissing) {
		return nil, ErrShallow
	}
	return parent, err
}

// lookUp returns the object that a name stands for. Where git would warn that a name is
// ambiguous, it refuses: a fetched tag called "main" must not stand in for the branch.
func (r *Repo) lookUp(name string) (plumbing.Hash, error) {
	if plumbing.IsHash(name) {
		return plumbing.NewHash(name), nil
	}
	if name == "@" {
		name = "HEAD"
	}
	var found *plumbing.Reference
	for _, rule := range plumbing.RefRevParseRules {
		ref, err := r.ref(plumbing.ReferenceName(fmt.Sprintf(rule, name)))
		switch {
		case err != nil:
			return plumbing.ZeroHash, err
		case ref == nil:
		case rule == "%s":
			return ref.Hash(), nil
		case found == nil:
			found = ref
		case found.Hash() != ref.Hash():
			return plumbing.ZeroHash, fmt.Errorf("ambiguous: write %s or %s", found.Name(), ref.Name())
		}
	}
	switch {
	case found != nil:
		return found.Hash(), nil
	case name == "HEAD":
		return plumbing.ZeroHash, ErrNoCommit
	}
	return r.expand(strings.ToLower(name))
}

// ErrNoCommit is returned, wrapped, for HEAD before the first commit.
var ErrNoCommit = errors.New("the current branch has no commit yet")

var errUnknown = errors.New("no such branch, tag or commit: check the spelling, or fetch it")

// expand completes a short id. Only commits and tags of commits compete for it.
func (r *Repo) expand(prefix string) (plumbing.Hash, error) {
	if len(prefix) < 4 || strings.Trim(prefix, "0123456789abcdef") != "" {
		return plumbing.ZeroHash, errUnknown
	}
	ids, err := r.objects.withPrefix(prefix)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	var commits []plumbing.Hash
	for _, id := range ids {
		if _, err := r.peel(id); err == nil || len(ids) == 1 {
			commits = append(commits, id)
		}
	}
	switch len(commits) {
	case 0:
		return plumbing.ZeroHash, errUnknown
	case 1:
		return commits[0], nil
	}
	return plumbing.ZeroHash, fmt.Errorf("ambiguous: %d commits start so; give more digits", len(commits))
}

// ref follows symbolic refs to one that holds an id. It returns nil if there is none.
func (r *Repo) ref(name plumbing.ReferenceName) (*plumbing.Reference, error) {
	for range maxIndirection {
		// Other names at the top of a git directory, such as "config", are not refs.
		if !strings.HasPrefix(name.String(), "refs/") && !isPseudoRef(name.String()) {
			return nil, nil
		}
		ref, err := r.refs.Ref(name)
		switch {
		case errors.Is(err, plumbing.ErrReferenceNotFound):
			return nil, nil
		case err != nil:
			return nil, fmt.Errorf("read %s: %w", name, err)
		case ref.Type() == plumbing.HashReference:
			return ref, nil
		}
		name = ref.Target()
	}
	return nil, fmt.Errorf("%s is a symbolic ref in a loop", name)
}

func isPseudoRef(name string) bool {
	return strings.HasSuffix(name, "HEAD") && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
}

// peel follows annotated tags to a commit.
func (r *Repo) peel(id plumbing.Hash) (*Commit, error) {
	for range maxIndirection {
		found, err := r.objects.read(id, maxObjectSize)
		if errors.Is(err, errMissing) {
			return nil, fmt.Errorf("commit %s is %w: fetch it", id, err)
		} else if err != nil {
			return nil, err
		}
		target, _, ok := cutID(found.data, "object ")
		if found.kind != plumbing.TagObject || !ok {
			return r.commit(id)
		}
		id = target
	}
	return nil, errors.New("too many tags of tags")
}
