// Package gate decides whether content may enter a place of trust, and who may release it.
// It is pure: its callers supply every fact, and it does no I/O and reads no clock.
package gate

import (
	"fmt"
	"strings"
)

// A Crossing is content about to enter a place of trust, as it stands now.
type Crossing struct {
	Repo    Repo
	Subject Subject
	// Open is false once the subject has been merged or given up.
	Open bool
	// Head is the commit that is to cross.
	Head string
	// Title and Author are a pull request's.
	Title  string
	Author Person
	Source Source
	// Base is the branch that the subject names. Target is the one that the content ends up in,
	// which differs for a stacked pull request.
	Base, Target string
}

// TargetBranch returns Target, unless that is a deploy's environment.
func (c Crossing) TargetBranch() []string {
	if c.Base == "" {
		return nil
	}
	return []string{c.Target}
}

// A Repo is a repository and the installation that covers it. Only ID is permanent.
type Repo struct {
	ID           int64 `json:"id"`
	Installation int64 `json:"installation"`
	// Name is "owner/name".
	Name          string `json:"name"`
	DefaultBranch string `json:"default_branch"`
	URL           string `json:"url"`
}

// A Source names something that people push: a branch, across a fork network, or a commit.
type Source string

// NewSource returns the source for a branch of the repository with the given id.
func NewSource(repo int64, branch string) Source { return Source(fmt.Sprintf("%d:%s", repo, branch)) }

// Branch returns the branch that NewSource was given.
func (s Source) Branch() string {
	_, branch, _ := strings.Cut(string(s), ":")
	return branch
}

// CommitSource returns the source for a commit.
func CommitSource(commit string) Source { return Source("commit/" + commit) }

// OwnBranch returns the branch that the content comes from, unless that is in a fork.
func (c Crossing) OwnBranch() (branch string, ok bool) {
	return strings.CutPrefix(string(c.Source), string(NewSource(c.Repo.ID, "")))
}

// A Person is a GitHub account. People are told apart by ID, since logins change hands.
type Person struct {
	ID    int64
	Login string
	// Human is false for a bot, and for whatever an App does in a user's name.
	Human bool
}

// Is reports whether two accounts are one. It goes by login only where an id is missing.
func (p Person) Is(other Person) bool {
	if p.ID == 0 || other.ID == 0 {
		return p.Login != "" && strings.EqualFold(p.Login, other.Login)
	}
	return p.ID == other.ID
}
